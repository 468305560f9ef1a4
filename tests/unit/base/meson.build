programs = ['duration', 'text']
