programs = ['duration', 'text']
programs += ['mask']
