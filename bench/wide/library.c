/* bench-wide-library STORE: makes every call of duly.h, and prints for each its name, elapsed and
 * processor nanoseconds, and whether it uses the store. STORE has the job "probe-handler". */
#include <duly.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* For calls that are too quick to time one by one. */
#define REPEATS 1000

#define JOB_FILE "jobs: {extra-library: {schedule: '30 2 1 1 *', handler: probe}}"

typedef struct {
    double wall_ns, cpu_ns;
} Reading;

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static Reading read_clocks(void)
{
    return (Reading){read_clock(CLOCK_MONOTONIC), read_clock(CLOCK_PROCESS_CPUTIME_ID)};
}

static void print_cost(const char *name, Reading began, int count, bool uses_store)
{
    Reading now = read_clocks();
    printf("%s %.1f %.1f %d\n", name, (now.wall_ns - began.wall_ns) / count,
           (now.cpu_ns - began.cpu_ns) / count, uses_store);
}

#define TIME(count, uses_store, target, function, ...)                                             \
    {                                                                                              \
        Reading began = read_clocks();                                                             \
        for (int i = 0; i < (count); i++)                                                          \
            target function(__VA_ARGS__);                                                          \
        print_cost(#function, began, count, uses_store);                                           \
    }
#define OFTEN(function, ...) TIME(REPEATS, false, (void), function, __VA_ARGS__)
#define ONCE(target, function, ...) TIME(1, false, target, function, __VA_ARGS__)
#define STORED(target, function, ...) TIME(1, true, target, function, __VA_ARGS__)

static void time_questions(const DulyRun *run)
{
    OFTEN(duly_run_job, run)
    OFTEN(duly_run_id, run)
    OFTEN(duly_run_attempt, run)
    OFTEN(duly_run_due_at, run)
    OFTEN(duly_run_last_success_at, run)
    OFTEN(duly_run_idempotency_key, run)
    OFTEN(duly_run_args, run)
    OFTEN(duly_run_arg, run, "days")
    OFTEN(duly_run_user, run)
    OFTEN(duly_run_password, run)
    OFTEN(duly_run_cursor, run)
    OFTEN(duly_run_limit, run)
    OFTEN(duly_run_is_dry, run)
    OFTEN(duly_run_is_confirmed, run)
    OFTEN(duly_run_is_cancelled, run)
}

/* It ends refused, which is not tried again. */
static bool probe(DulyRun *run, void *calls)
{
    ++*(int *)calls;
    time_questions(run);
    OFTEN(duly_run_log, run, "Reminded customer %d", i)
    OFTEN(duly_run_progress, run, i, REPEATS)
    OFTEN(duly_run_count, run, "reminded", i)
    OFTEN(duly_run_message, run, "Reminded %d", i)
    OFTEN(duly_run_error, run, "Customer %d has no address", i)
    OFTEN(duly_run_continue, run, "next")
    OFTEN(duly_run_ask, run, "Remind %d more?", i)
    OFTEN(duly_run_fail, run, "Customer %d is away", i)
    OFTEN(duly_run_refuse, run, "Not customer %d", i)
    return false;
}

static void print_trouble(const char *message, void *context)
{
    if (message)
        fprintf(context, "%s\n", message);
}

static bool time_calendar(DulyError *error)
{
    DulySchedule *schedule = NULL;
    ONCE(schedule =, duly_schedule_parse, "30 2 * * mon-fri", "Europe/Berlin", NULL, error)
    if (!schedule)
        return false;
    int64_t now = time(NULL);
    OFTEN(duly_schedule_next, schedule, now + i * INT64_C(40000))
    OFTEN(duly_schedule_describe, schedule)
    ONCE((void), duly_schedule_free, schedule)
    OFTEN(duly_version, )
    return true;
}

static bool time_scheduling(Duly *duly, int *calls, DulyError *error)
{
    bool is_well = true;
    char *answer = NULL;
    ONCE(is_well &=, duly_set_option, duly, "groups", "probe", error)
    ONCE(is_well &=, duly_handle, duly, "probe", NULL, probe, calls, error)
    ONCE(is_well &=, duly_supply, duly, "region", "north", error)
    ONCE(is_well &=, duly_on_trouble, duly, print_trouble, stderr, error)
    STORED(is_well &=, duly_put_jobs, duly, "bench", JOB_FILE, DULY_PRUNE, error)
    is_well &= duly_put_jobs(duly, "bench", "jobs: {}", DULY_PRUNE, error);
    STORED(answer =, duly_call, duly, "jobs.show", "{\"job\": \"job-77\"}", error)
    is_well &= answer != NULL;
    ONCE((void), duly_free, answer)
    STORED(is_well &= 0 <, duly_trigger, duly, "probe-handler", 0, error)
    STORED(is_well &= 0 <, duly_tick, duly, error)
    ONCE(is_well &=, duly_start, duly, error)
    OFTEN(duly_poke, duly)
    STORED(is_well &=, duly_stop, duly, -1, error)
    return is_well;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    DulyError error = {.message = "the handler was not called"};
    Duly *duly = NULL;
    int calls = 0;
    STORED(duly =, duly_open, argv[1], &error)
    bool is_well = duly && time_calendar(&error) && time_scheduling(duly, &calls, &error) && calls;
    STORED((void), duly_close, duly)
    if (!is_well)
        fprintf(stderr, "%s\n", error.message);
    return !is_well;
}
