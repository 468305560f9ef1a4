/* Whether an export without rows would take rows away. */
#pragma once

#include "kinds/export/target.h"

/* The target has rows unless it is missing, has no bytes, or says what `empty_text` does but for
 * its numbers, such as the date. One that cannot be read has rows. */
bool target_has_rows(const Target *target, const GString *empty_text, bool *has_rows,
                     GError **error);
