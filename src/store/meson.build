core_sources += files('columns.c', 'db.c', 'jobs.c', 'logs.c', 'nodes.c', 'queue.c', 'runs.c',
                      'schema.c', 'settings.c', 'sqlite.c')
