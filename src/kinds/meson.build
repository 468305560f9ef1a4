core_sources += files('account.c', 'command.c', 'commands.c', 'environment.c', 'kinds.c')
