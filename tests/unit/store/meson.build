programs = ['postgres', 'postgres_plans', 'queries', 'transactions']
support = files('rig.c')
programs += ['uploads']
