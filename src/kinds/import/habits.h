/* What spreadsheets leave in a file besides its data. Pure. */
#pragma once

#include "kinds/import/records.h"

/* Whether the field has nothing but spaces, of any kind. */
bool field_is_blank(const Field *field);

/* The field without such spaces around it; its text is in `room` if it had any at its end. */
Field field_trimmed(Field field, GString *room);

/* Whether it is like 4.00638E+12, which a spreadsheet makes of a long article number. */
bool field_is_rounded_code(const Field *field);

/* Whether a record of CSV has a label such as "Total", and after it only amounts. */
bool record_is_total(const Record *record);
