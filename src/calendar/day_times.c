#include "calendar/day_times.h"

#include <glib.h>
#include <string.h>

static int count_listed_before(const DayTimes *times, int bound_s)
{
    int count = 0;
    while (count < times->list_length && times->list[count] < bound_s)
        count++;
    return count;
}

void day_times_add(DayTimes *times, int time_s)
{
    int place = count_listed_before(times, time_s);
    if (place < times->list_length && times->list[place] == time_s)
        return;
    times->list = g_renew(int, times->list, times->list_length + 1);
    memmove(times->list + place + 1, times->list + place,
            (times->list_length++ - place) * sizeof(int));
    times->list[place] = time_s;
}

int day_times_next(const DayTimes *times, int from_s)
{
    if (times->list) {
        int place = count_listed_before(times, from_s);
        return place < times->list_length ? times->list[place] : DAY_S;
    }
    int hour = from_s / HOUR_S, minute = from_s / MINUTE_S % 60;
    if (bits_have(times->hours, hour)) {
        uint64_t seconds = bits_from(times->seconds, from_s % 60);
        if (seconds && bits_have(times->minutes, minute))
            return hour * HOUR_S + minute * MINUTE_S + bits_first(seconds);
        uint64_t minutes = bits_from(times->minutes, minute + 1);
        if (minutes)
            return hour * HOUR_S + bits_first(minutes) * MINUTE_S + bits_first(times->seconds);
    }
    uint64_t hours = bits_from(times->hours, hour + 1);
    if (!hours)
        return DAY_S;
    return bits_first(hours) * HOUR_S + bits_first(times->minutes) * MINUTE_S +
           bits_first(times->seconds);
}

int day_times_count_before(const DayTimes *times, int bound_s)
{
    if (times->list)
        return count_listed_before(times, bound_s);
    int hour = bound_s / HOUR_S, minute = bound_s / MINUTE_S % 60;
    int minutes = bits_count(times->hours & bits_below(hour)) * bits_count(times->minutes);
    int seconds = 0;
    if (bits_have(times->hours, hour)) {
        minutes += bits_count(times->minutes & bits_below(minute));
        if (bits_have(times->minutes, minute))
            seconds = bits_count(times->seconds & bits_below(bound_s % 60));
    }
    return minutes * bits_count(times->seconds) + seconds;
}

static uint64_t seconds_in_minute(const DayTimes *times, int minute_of_day)
{
    bool chosen = bits_have(times->hours, minute_of_day / 60) &&
                  bits_have(times->minutes, minute_of_day % 60);
    return chosen ? times->seconds : 0;
}

uint64_t day_times_slice(const DayTimes *times, int from_s)
{
    if (!times->list) {
        int minute = from_s / MINUTE_S, second = from_s % 60;
        uint64_t rest = seconds_in_minute(times, minute) >> second;
        return (rest | seconds_in_minute(times, minute + 1) << (60 - second)) & EVERY_SIXTIETH;
    }
    uint64_t slice = 0;
    for (int i = count_listed_before(times, from_s);
         i < times->list_length && times->list[i] < from_s + 60; i++)
        slice |= bit(times->list[i] - from_s);
    return slice;
}
