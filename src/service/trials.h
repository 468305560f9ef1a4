/* Trying a declaration out, without a job. Values are canonical. */
#pragma once

#include "service/operation.h"

/* Logs in and asks for the version: {"connected", "server", "error"}. It may take as long as a
 * job's attempt to connect, so the request's turn should be over. */
json_t *trial_of_connection(const Request *request, const char *name, const json_t *connection);

/* The file that two made-up rows would become, to be freed. */
char *trial_of_format(const Request *request, const json_t *format);
