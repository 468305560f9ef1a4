core_sources += files(
  'courier.c',
  'letter.c',
  'mailer.c',
  'message.c',
  'sending.c',
  'sendmail.c',
  'smtp.c',
  'webhook.c',
)
