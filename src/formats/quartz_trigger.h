/* When a Quartz trigger fires, in a job's terms. */
#pragma once

#include "formats/quartz_element.h"

/* Sets the keys for a <cron>, <simple> or <calendar-interval> element: `schedule`, `timezone`,
 * `start`, `end`, `priority`, `grace` and `catch_up`. False after reporting an error. */
bool quartz_trigger_convert(Element *element, json_t *job);
