core_sources += files('call.c', 'catalog.c', 'claim.c', 'control.c', 'edit.c', 'ending.c',
                      'engine.c', 'enqueue.c', 'fire.c', 'followers.c', 'lane.c', 'presence.c',
                      'recover.c', 'report.c', 'reschedule.c', 'turn.c', 'waiting.c')
core_sources += files('expectations.c', 'inbox.c', 'pings.c', 'retention.c')
core_sources += files('audit.c')
core_sources += files('audience.c', 'notices.c', 'outbox.c')
core_sources += files('step.c')
