programs += ['job', 'problem']
programs += ['owed', 'run']
