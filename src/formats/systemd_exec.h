/* A service's command lines and environment, as a job's `command`, `precondition` and `env`. */
#pragma once

#include "formats/systemd_unit.h"

/* One plain command stays a list of arguments. Anything more becomes a line for /bin/sh, in which
 * the unit's words are quoted. */
void systemd_exec_convert(SystemdUnit *service, json_t *job);
