/* An operation's input, from a request's path, query, body and If-Match. */
#pragma once

#include "http/exchange.h"

/* Replaces the exchange's input, which has the path's parameters as they came; or refuses it. */
bool input_read(Exchange *exchange);
