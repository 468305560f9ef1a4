core_sources += files('declarations.c', 'job.c', 'job_command.c', 'job_handler.c', 'job_keys.c',
  'job_notify.c', 'job_rules.c', 'job_timing.c', 'part.c', 'part_scalars.c', 'problem.c')
core_sources += files('job_upkeep.c', 'owed.c', 'run.c', 'settings.c')
core_sources += files('format.c', 'job_export.c', 'job_remote.c', 'template.c')
core_sources += files('connection.c', 'job_http.c', 'job_references.c')
core_sources += files('job_mail.c', 'mail_settings.c')
core_sources += files('job_backup.c', 'job_sql.c')
core_sources += files('job_import.c')
