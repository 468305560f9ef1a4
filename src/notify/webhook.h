/* Posting JSON to a URL, which is a secret: no error names more of it than its host. */
#pragma once

#include "base/json.h"
#include "notify/sending.h"

/* Any 2xx answer is FATE_SENT. Redirects are not followed. */
Fate webhook_post(const char *url, const json_t *body, const Patience *patience, GError **error);

bool webhook_is_slack(const char *url);

/* A message in Slack's shape, in which no text can mention people or make a link. `details` and
 * `link` may be empty. */
json_t *webhook_slack_body(const char *headline, const char *details, const char *link);
