programs = ['address', 'duration', 'folder', 'mask', 'text']
