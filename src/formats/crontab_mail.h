/* A crontab's MAILTO. */
#pragma once

#include "formats/crontab_line.h"

/* The addresses in `value`, which stands at `place`, as `notify.email` takes them. Cron runs its
 * jobs whatever MAILTO says, so what is no address is only warned of and left out. Empty if no mail
 * is wanted; NULL if some is, and no address is left. */
char *crontab_mail_recipients(const CrontabLine *line, Word place, const char *value);
