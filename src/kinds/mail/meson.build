core_sources += files(
  'form.c',
  'mail.c',
  'post.c',
)
