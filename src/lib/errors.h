/* From the errors inside to the one that an application sees. Each returns false. */
#pragma once

#include "base/error.h"
#include "duly.h"

/* Takes no lock and no memory, so a forked child may call it. */
bool errors_set(DulyError *error, DulyCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

bool errors_pass(DulyError *error, const GError *cause);
