cli_sources += custom_target('console',
  output: 'assets.c',
  depfile: 'assets.d',
  command: [find_program('node'), files('embed.js'), '@OUTPUT@', '@DEPFILE@'],
  depend_files: files('package-lock.json', 'tsconfig.json', 'src/index.html'))
