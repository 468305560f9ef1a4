/* Downloads. One that has more than one piece goes on as a stream; see streams.h. */
#pragma once

#include "http/exchange.h"

/* On a lane's thread: makes a piece, as in service/downloads.h, the answer. */
void download_present(Exchange *exchange, const json_t *piece);
