core_sources += files('clock.c', 'duration.c', 'error.c', 'json.c', 'library.c', 'text.c')
core_sources += files('mask.c')
core_sources += files('address.c')
core_sources += files('folder.c')
