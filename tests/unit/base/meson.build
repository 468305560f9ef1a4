programs = ['duration', 'text']
programs += ['mask']
programs += ['address']
