#include "http/lanes.h"

#include "http/answer.h"
#include "http/bounds.h"
#include "http/reply.h"

#include <malloc.h>

#define MAX_THREADS 4
#define SPARE_HEAP_BYTES (256 * 1024)
#define IDLE_US DULY_MINUTE
#define LONGEST_REST_US (5 * DULY_MILLISECOND)

static const int THREADS_OF[LANE_NONE] = {[LANE_QUICK] = MAX_THREADS,
                                          [LANE_WRITING] = 1,
                                          [LANE_SLOW] = 2,
                                          [LANE_PASSWORDS] = 1,
                                          [LANE_POLLS] = 1};

typedef struct {
    Lanes *lanes;
    GAsyncQueue *queue; /* of exchanges, and of the pool itself to end a thread */
    GThread *threads[MAX_THREADS];
    int thread_count; /* under the queue's lock */
} Pool;

struct Lanes {
    const Service *model;
    void (*done)(void *context, Exchange *exchange);
    void *context;
    Pool pools[LANE_NONE];
    gint is_closing;
};

static void serve(Lanes *lanes, Service **service, Exchange *exchange)
{
    g_autoptr(GError) error = NULL;
    bool writes = exchange->lane == LANE_WRITING, may_write = exchange->lane == LANE_POLLS;
    int64_t began_us = g_get_monotonic_time();
    if (g_atomic_int_get(&lanes->is_closing)) {
        reply_refuse(exchange, STATUS_UNAVAILABLE, "the service is stopping");
    } else if (*service || (*service = service_open(lanes->model->location, &error))) {
        (*service)->scheduler.db->patience_us = HTTP_STORE_PATIENCE_US;
        (*service)->allow_run_as = lanes->model->allow_run_as;
        (*service)->deny_run_as = lanes->model->deny_run_as;
        answer(*service, exchange);
    } else {
        error->code = DULY_ERROR_UNAVAILABLE;
        reply_error(exchange, error);
    }
    if (exchange->lane == LANE_NONE)
        lanes->done(lanes->context, exchange);
    else
        lanes_push(lanes, exchange);
    /* SQLite's lock has no line, so a flood of writes must leave the scheduler gaps. */
    int64_t took_us = g_get_monotonic_time() - began_us;
    if (writes || (may_write && *service && (*service)->scheduler.db->wrote))
        g_usleep(MIN(2 * took_us, LONGEST_REST_US));
}

/* A thread's heap stays as large as its largest answer made it, unless it is trimmed. */
static void rest(Service *service)
{
    service_free(service);
    malloc_trim(0);
}

static void *work(void *context)
{
    Pool *pool = context;
    g_autoptr(Service) service = NULL;
    /* malloc_trim leaves the end of a thread's heap to this limit, which otherwise keeps rising. */
    mallopt(M_TRIM_THRESHOLD, SPARE_HEAP_BYTES);
    while (true) {
        void *next = service ? g_async_queue_timeout_pop(pool->queue, IDLE_US)
                             : g_async_queue_pop(pool->queue);
        if (next == pool)
            return NULL;
        if (next)
            serve(pool->lanes, &service, next);
        else
            rest(g_steal_pointer(&service));
    }
}

void lanes_push(Lanes *lanes, Exchange *exchange)
{
    Pool *pool = &lanes->pools[exchange->lane];
    int most = THREADS_OF[exchange->lane];
    g_async_queue_lock(pool->queue);
    g_async_queue_push_unlocked(pool->queue, exchange);
    /* The length is that of the queue, less the threads that wait for it. */
    if (g_async_queue_length_unlocked(pool->queue) > 0 && pool->thread_count < most)
        pool->threads[pool->thread_count++] = g_thread_new("duly-api", work, pool);
    g_async_queue_unlock(pool->queue);
}

Lanes *lanes_new(const Service *model, void (*done)(void *context, Exchange *exchange),
                 void *context)
{
    Lanes *lanes = g_new(Lanes, 1);
    *lanes = (Lanes){model, done, context};
    for (size_t i = 0; i < LANE_NONE; i++)
        lanes->pools[i] = (Pool){lanes, g_async_queue_new()};
    return lanes;
}

/* Only the first lane hands work on, so each is left alone by the time that it is ended. */
void lanes_free(Lanes *lanes)
{
    g_atomic_int_set(&lanes->is_closing, true);
    for (Pool *pool = lanes->pools; pool < lanes->pools + LANE_NONE; pool++) {
        for (int i = 0; i < pool->thread_count; i++)
            g_async_queue_push(pool->queue, pool);
        for (int i = 0; i < pool->thread_count; i++)
            g_thread_join(pool->threads[i]);
        g_async_queue_unref(pool->queue);
    }
    g_free(lanes);
}
