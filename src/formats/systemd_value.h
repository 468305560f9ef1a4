/* The values of a unit's settings. What is wrong with one is reported at its line as an error. */
#pragma once

#include "formats/systemd_unit.h"

/* Splits at blanks, honouring quotes and backslash escapes. A lone unquoted `;` becomes a NULL
 * element if `at_semicolons`. */
GPtrArray *systemd_split_words(SystemdUnit *unit, const UnitSetting *setting, const char *text,
                               bool at_semicolons);

/* `text`, a part of the setting's value, with its % specifiers replaced. */
char *systemd_expand(SystemdUnit *unit, const UnitSetting *setting, const char *text);

/* Takes a key with one value and expands it; NULL if it is not set. */
char *systemd_take_text(SystemdUnit *unit, const char *section, const char *key);

bool systemd_take_boolean(SystemdUnit *unit, const char *section, const char *key);

/* Reads "90", "5min 20s" or "1.5h". "infinity" is DULY_FOREVER. 0 if `setting` is NULL or wrong. */
int64_t systemd_span_us(SystemdUnit *unit, const UnitSetting *setting);
