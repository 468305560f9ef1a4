core_sources += files(
  'address.c',
  'clock.c',
  'curl.c',
  'duration.c',
  'error.c',
  'file.c',
  'folder.c',
  'json.c',
  'library.c',
  'mask.c',
  'path.c',
  'text.c',
)
