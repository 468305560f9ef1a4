/* The service that a timer starts. */
#pragma once

#include "formats/systemd_unit.h"

/* Finds the timer's service and sets the job's keys from it. False after an error. */
bool systemd_service_convert(SystemdUnit *timer, json_t *job);
