# Built into both sides, so these use libc alone.
launcher_shared_sources = files(
  'bytes.c',
  'channel.c',
  'leftovers.c',
  'process_table.c',
  'protocol.c',
  'record.c',
  'run_folder.c',
)

core_sources += launcher_shared_sources + files('client.c', 'spawn.c')

launcher_sources += launcher_shared_sources + files(
  'program/command.c',
  'program/ending.c',
  'program/main.c',
  'program/output.c',
  'program/pool.c',
  'program/report.c',
  'program/run.c',
  'program/supervisor.c',
  'program/waiting.c',
)
