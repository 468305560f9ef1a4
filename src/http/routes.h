/* From a method and a path to a row of the table of operations. */
#pragma once

#include "http/exchange.h"

/* Gives the exchange its operation, and an input with the path's parameters; or refuses it. */
bool routes_find(Exchange *exchange, const char *path);
