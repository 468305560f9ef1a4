executable('bench-next-due', 'next_due/next_due.c', dependencies: core)
executable('bench-calendar-costs', 'next_due/calendar_costs.c', dependencies: core)
executable('bench-spawn', 'commands/spawn.c')
executable('bench-http-bare', 'http_jobs/bare.c', dependencies: core)
executable('bench-http-server', 'http_jobs/server.c',
  dependencies: [libraries, dependency('libevent_extra')])
executable('bench-poke', 'poke/poke.c', dependencies: libduly)
shared_module('bench-slow-disk', 'slow_disk.c', name_prefix: '',
  override_options: ['b_sanitize=none'])
executable('bench-application', 'application.c', dependencies: libduly)
executable('bench-wide-library', 'wide/library.c', dependencies: libduly)
