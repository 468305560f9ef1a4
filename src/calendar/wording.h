/* Pieces of plain English, each appended to `text`. */
#pragma once

#include "calendar/pattern.h"

#include <glib.h>

/* "02:30" or "02:30:15" */
void wording_time(GString *text, int time_s);

/* "1 March 2027 at 02:30" */
void wording_reading(GString *text, int64_t reading);

/* Writes one member of a list. */
typedef void WordingMember(GString *text, int value);

void wording_number(GString *text, int value);

/* "1st" */
void wording_ordinal(GString *text, int value);

/* "1, 3 to 7 and 9", or "5 to 55 in steps of 10". `values` are in order. */
void wording_list(GString *text, const int *values, int count, WordingMember *member);
void wording_set(GString *text, uint64_t set, WordingMember *member);

/* The distance between the members if it is always the same, or 0. */
int wording_step(uint64_t set);

/* "Monday to Friday" */
void wording_weekdays(GString *text, unsigned weekdays);

/* "at 02:30" or "every 5 minutes from 08:00 to 18:55". Says whether it named each time. */
bool wording_times(GString *text, const DayTimes *times);

/* " on the last day of March", with its leading space; nothing for every day. After
 * `named_times`, it is " every day" or " every Monday". `any_month` is "every month", say. */
void wording_days(GString *text, const Pattern *pattern, bool named_times, const char *any_month);
