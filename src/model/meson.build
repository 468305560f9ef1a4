core_sources += files('declarations.c', 'field.c', 'field_scalars.c', 'job.c', 'job_command.c',
  'job_handler.c', 'job_keys.c', 'job_notify.c', 'job_rules.c', 'job_timing.c', 'problem.c')
