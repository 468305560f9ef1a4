programs += ['tasks']
programs += ['sql_scanner']
