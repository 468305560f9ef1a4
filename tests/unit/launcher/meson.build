programs = ['commands']
support = files('rig.c')
