programs += ['job', 'problem']
programs += ['owed', 'run']
programs += ['job_http']
programs += ['mail_settings']
