programs = ['due_times', 'edits', 'faults', 'queues', 'results']
support = files('rig/database.c', 'rig/link.c', 'rig/node.c', 'rig/operator.c', 'rig/rig.c',
                'rig/story.c', 'rig/work.c')
