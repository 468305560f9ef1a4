/* The console's page and files. They are public, and the same for everyone. */
#pragma once

#include "http/exchange.h"

/* False if `path` is not one of them. */
bool pages_answer(Exchange *exchange, const char *path);
