core_sources += files('account.c', 'command.c', 'commands.c', 'environment.c', 'kinds.c')
core_sources += files('curl.c', 'keyring.c', 'secrets.c', 'task.c', 'tasks.c')
core_sources += files('transfer.c')
subdir('database')
