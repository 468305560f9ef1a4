/* The one thing in JSON that libyaml cannot read: a character written as two \u escapes. */
#pragma once

/* A copy of `text` with YAML's \U for each such pair. NULL if it has none, or is not JSON. */
char *json_join_surrogates(const char *text);
