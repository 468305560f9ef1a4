programs = ['due_times', 'edits', 'faults', 'queues', 'results', 'sqlite_faults', 'upkeep', 'zones']
programs += ['bursts', 'notices', 'offers']
support = files('rig/database.c', 'rig/link.c', 'rig/node.c', 'rig/operator.c', 'rig/rig.c',
                'rig/story.c', 'rig/work.c')

simulator = declare_dependency(
  link_with: static_library('engine-simulator', support,
    'simulator/acts.c', 'simulator/book.c', 'simulator/cluster.c', 'simulator/jobs.c',
    'simulator/sabotage.c', 'simulator/simulate.c', 'simulator/witness.c',
    include_directories: include_directories('..'), dependencies: core),
  include_directories: include_directories('..'),
  dependencies: core)
executable('test-engine-simulator', 'simulator.c', dependencies: simulator)
executable('simulate', 'simulator/main.c', dependencies: simulator)
