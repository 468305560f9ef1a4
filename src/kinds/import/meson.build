core_sources += files('apply.c', 'header.c', 'import.c', 'labels.c', 'lines.c', 'numbers.c',
  'plan.c', 'prepare.c', 'progress.c', 'receipt.c', 'records.c', 'source.c', 'staging.c',
  'stamps.c', 'values.c', 'work.c')
