core_sources += files('agenda.c', 'config.c', 'files.c', 'home.c', 'jobs_apply.c', 'jobs_control.c',
                      'jobs_read.c', 'jobs_write.c', 'machine.c', 'node.c', 'operations.c',
                      'preview.c', 'request.c', 'runs.c', 'saving.c', 'service.c', 'status.c',
                      'views.c', 'watch.c', 'why.c')
core_sources += files('copying.c', 'secrets.c', 'uploads.c')
core_sources += files('calling.c', 'parameters.c')
core_sources += files('attempts.c', 'audit.c', 'credentials.c', 'links.c', 'passwords.c',
                      'sessions.c', 'tokens.c', 'users.c')
core_sources += files('built_in.c', 'doctor.c', 'pings.c')
core_sources += files('finder.c')
core_sources += files('notices.c', 'postman.c')
core_sources += files('api.c', 'changes.c', 'monitoring.c', 'openapi.c', 'remote.c')
