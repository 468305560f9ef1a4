programs += ['tasks']
