programs = ['commands', 'crashes', 'endings', 'streams']
support = files('rig.c')
