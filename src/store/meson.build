core_sources += files('columns.c', 'copy.c', 'db.c', 'inbox.c', 'jobs.c', 'logs.c', 'nodes.c',
                      'queue.c', 'runs.c', 'schema.c', 'settings.c', 'sqlite.c')
core_sources += files('pruning.c', 'watches.c')
core_sources += files('accounts.c', 'audit.c', 'credentials.c')
core_sources += files('postgres.c', 'postgres_bell.c', 'postgres_dial.c', 'postgres_link.c',
                      'postgres_batch.c', 'postgres_schema.c')
core_sources += files('uploads.c')
core_sources += files('mailed.c', 'notices.c')
core_sources += files('history.c')
