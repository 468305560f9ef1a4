programs += ['job', 'problem']
