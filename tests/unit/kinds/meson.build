programs += ['tasks']
programs += ['sql_scanner']
programs += ['import_values']
