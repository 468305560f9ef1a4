/* A schedule's due times in whole seconds, for the timetable. NEVER_S stands for none. */
#pragma once

#include "calendar/beat.h"
#include "calendar/form.h"

/* A Rhythm in whole seconds. */
typedef struct {
    int64_t anchor_s, last_end_s;
    bool due_at_anchor;
    bool is_reset;
} Past;

/* `rhythm` may be NULL. */
Past past_from_rhythm(const Rhythm *rhythm);

int64_t due_next(const Schedule *schedule, const Past *past, int64_t after_s);

/* `due_s`, which is a due time, with as many of those that follow as one beat can hold. */
Beat due_beat(const Schedule *schedule, const Past *past, int64_t due_s);

/* The first instant from `now_s` at which the hours and days of the schedule let a run start. */
int64_t due_opening(const Schedule *schedule, int64_t due_s, int64_t now_s);
