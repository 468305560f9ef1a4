core_sources += files('account.c', 'command.c', 'commands.c', 'environment.c', 'kinds.c')
core_sources += files('curl.c', 'keyring.c', 'secrets.c', 'task.c', 'tasks.c')
core_sources += files('facts.c', 'http/client.c', 'http/headers.c', 'http/reply.c',
                      'http/requests.c', 'http/tokens.c')
core_sources += files('transfer.c')
subdir('database')
core_sources += files('sodium.c')
core_sources += files('housekeeping.c')
subdir('import')
