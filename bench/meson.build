executable('bench-next-due', 'next_due/next_due.c', dependencies: core)
executable('bench-calendar-costs', 'next_due/calendar_costs.c', dependencies: core)
executable('bench-spawn', 'commands/spawn.c')
