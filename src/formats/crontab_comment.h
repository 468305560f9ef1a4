/* Which of a crontab's comments say something about the job below them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Takes a comment line into the description of the next job. A disabled line, a legend or stock
 * text empties the description, since what stands above those is not about that job. */
void crontab_comment_describe(const char *comment, GString *description);

/* Whether only a crontab would have this comment: a disabled job, a legend or stock text. */
bool crontab_comment_is_typical(const char *comment);

/* Whether it is a legend of the columns that has one for the user. */
bool crontab_comment_announces_user(const char *comment);
