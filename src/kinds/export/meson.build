core_sources += files('checkpoint.c', 'draft.c', 'escape.c', 'export.c', 'layout.c', 'pages.c',
  'target.c')
core_sources += files('template_facts.c')
