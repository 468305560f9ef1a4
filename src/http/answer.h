#pragma once

#include "http/exchange.h"

/* Does what the exchange's lane is for, and leaves it answered or marked for another lane. */
void answer(Service *service, Exchange *exchange);
