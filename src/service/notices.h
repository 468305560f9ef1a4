/* Whether notices reach anybody, for `duly status` and `duly doctor`. */
#pragma once

#include "service/census.h"

/* {"mail": "smtp", "sendmail" or null, "waiting": N, "held": N, "recipients": [{"to", "waiting",
 * "held", "error", "next_try_at"}]}, with failing recipients first. */
json_t *notices_view_outbox(Turn *turn);

/* Appends a sentence for each recipient in that view whose notices cannot be sent. */
void notices_find_problems(const json_t *outbox, json_t *problems);

/* The enabled jobs whose failure would reach nobody from this host, though they do not say
 * `when: never`. */
Census notices_find_unheard_jobs(Turn *turn, int shown);
