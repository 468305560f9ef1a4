#include "engine/pace.h"

int64_t pace_interval_us(ProcessRole role, const Settings *settings)
{
    if (role == ROLE_SERVICE)
        return settings->service_interval_us;
    if (role == ROLE_APP && settings->app_mode == APP_MODE_TIMER)
        return settings->app_interval_us;
    return INTERVAL_OFF;
}

DulyTime pace_last_check(int64_t interval_us, DulyTime now)
{
    return interval_us == INTERVAL_EXACT ? now : now - now % interval_us;
}

DulyTime pace_check_for(int64_t interval_us, DulyTime due_at)
{
    DulyTime before = pace_last_check(interval_us, due_at);
    return before == due_at ? due_at : time_add(before, interval_us);
}
