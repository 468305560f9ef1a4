core_sources += files(
  'checkpoint.c',
  'draft.c',
  'emptiness.c',
  'escape.c',
  'export.c',
  'layout.c',
  'pages.c',
  'target.c',
  'template_facts.c',
)
