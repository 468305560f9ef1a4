cli_sources += files('cli.c', 'control.c', 'define.c', 'difference.c', 'drive.c', 'editor.c',
                     'files.c', 'follow.c', 'init.c', 'jobs.c', 'journal.c', 'main.c', 'options.c',
                     'present.c', 'runs.c', 'store.c', 'terminal.c', 'timeline.c', 'times.c',
                     'worker.c')
cli_sources += files('copying.c', 'secrets.c', 'uploads.c')
cli_sources += files('accounts.c', 'audit.c', 'tokens.c', 'users.c')
cli_sources += files('supervision.c', 'upkeep.c')
cli_sources += files('notices.c')
