programs = ['postgres', 'postgres_plans', 'queries', 'sqlite_plans', 'transactions']
support = files('rig.c')
programs += ['uploads']
