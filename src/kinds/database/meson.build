core_sources += files('connection.c', 'describe.c', 'load.c', 'mysql.c', 'mysql_address.c',
  'parameters.c', 'postgres.c', 'scanner.c', 'sqlite.c')
core_sources += files('backup.c', 'backup_folder.c', 'dump.c', 'precondition.c', 'rehearsal.c',
  'script.c')
