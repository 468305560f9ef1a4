library_sources += files(
  'calendar.c',
  'doorbell.c',
  'errors.c',
  'instance.c',
  'jobs.c',
  'process.c',
  'run.c',
  'runner.c',
  'scheduling.c',
  'turnstile.c',
)
