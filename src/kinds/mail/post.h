/* Sends a run's messages at its job's rate, and none of them twice.
 *
 * The intent to send is committed to the store first, and the outcome after. A message that a crash
 * or a silent server leaves between the two is reported as an error, and never sent again. */
#pragma once

#include "kinds/task.h"
#include "notify/message.h"

typedef struct Post Post;

Post *post_open(Task *task, GError **error);
void post_close(Post *post);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Post, post_close)

/* `name` tells the message from the run's others, in every attempt. Trouble with this one alone is
 * reported as an error of the run; false means that the call cannot go on. */
bool post_send(Post *post, const char *name, const Message *message, GError **error);

/* Those of this call that have gone, now or in an earlier attempt. */
int64_t post_sent_count(const Post *post);
