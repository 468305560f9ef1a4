/* Short words for tests that tell a story on a rig. Whatever acts also lets happen what then
 * happens at once. Text that is returned lives for good. */
#pragma once

#include "operator.h"
#include "testing.h"

#define SECONDS(count) ((count)*DULY_SECOND)
#define MINUTES(count) ((count)*DULY_MINUTE)
#define HOURS(count) ((count)*DULY_HOUR)

/* A rig at noon on Monday, 1 March 2027, in UTC. */
Rig *story_begin(void);

/* That day at "13:00:00". */
DulyTime today_at(const char *time);

#define serve(rig, ...) start_process(rig, &(EngineOptions){.process = {.node = __VA_ARGS__}})
#define tick(rig, ...)                                                                             \
    start_process(rig, &(EngineOptions){.process.role = ROLE_TICK, .process.node = __VA_ARGS__})
Node *start_process(Rig *rig, const EngineOptions *options);

/* story_begin, with a service on the node "one" and the job "a". */
Rig *serve_job(const char *keys);

/* As on SIGTERM. */
void drain(Node *node);

/* `keys` are the members of a JSON object, with single quotes. */
void put(Rig *rig, const char *job, const char *keys);
void run_now(Rig *rig, const char *job);
void act(Rig *rig, Act action, int64_t run_id);

/* The job's work that is going, which must be there; and its successful end. */
Work *going_work(Rig *rig, const char *job);
void finish(Rig *rig, const char *job);

/* The store's word: "12:01:00 succeeded, 12:02:00 missed x3", in the order of the records. */
const char *history(Rig *rig, const char *job);

/* The work's own word: "a b a", by job, in the order of the starts. */
const char *starts(const Rig *rig);

Run *find_run(Rig *rig, int64_t id);
const char *message_of(Rig *rig, int64_t run_id);
const char *waiting_for(Rig *rig, int64_t run_id);

#define assert_history(rig, job, expected) g_assert_cmpstr(history(rig, job), ==, expected)
#define assert_starts(rig, expected) g_assert_cmpstr(starts(rig), ==, expected)
#define assert_message(rig, run_id, expected) g_assert_cmpstr(message_of(rig, run_id), ==, expected)
#define assert_waiting(rig, run_id, expected)                                                      \
    g_assert_cmpstr(waiting_for(rig, run_id), ==, expected)
