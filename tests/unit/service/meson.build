programs = ['accounts']
support = files('desk.c')
