#include "kinds/crew.h"

#include "base/thread.h"

struct Crew {
    void (*work)(void *item);
    int64_t idle_us;

    GMutex lock; /* for the rest */
    GCond called, emptied;
    GQueue items;
    int thread_count, idle_count;
    bool is_calling; /* a thread is on its way to the items */
    bool is_closing;
    GThread *retired; /* the last to end, for the next to join */
};

static void *serve(void *data);

static bool hire(Crew *crew, GError **error)
{
    GThread *thread = thread_start("duly-task", serve, crew, error);
    if (!thread)
        return false;
    g_thread_unref(thread);
    crew->thread_count++;
    crew->is_calling = true;
    return true;
}

/* If the host has no thread to spare, the items wait for those that there are. */
static void call_another(Crew *crew)
{
    if (crew->items.length == 0 || crew->is_calling)
        return;
    if (crew->idle_count == 0) {
        hire(crew, NULL);
        return;
    }
    crew->is_calling = true;
    g_cond_signal(&crew->called);
}

/* NULL if the thread is to end. */
static void *take_item(Crew *crew)
{
    int64_t deadline_us = 0;
    for (bool may_wait = true; crew->items.length == 0 && may_wait && !crew->is_closing;) {
        deadline_us = deadline_us ? deadline_us : g_get_monotonic_time() + crew->idle_us;
        crew->idle_count++;
        may_wait = g_cond_wait_until(&crew->called, &crew->lock, deadline_us);
        crew->idle_count--;
        crew->is_calling = false;
    }
    void *item = g_queue_pop_head(&crew->items);
    call_another(crew);
    return item;
}

static void *serve(void *data)
{
    Crew *crew = data;
    g_mutex_lock(&crew->lock);
    crew->is_calling = false;
    for (void *item; (item = take_item(crew));) {
        g_mutex_unlock(&crew->lock);
        crew->work(item);
        g_mutex_lock(&crew->lock);
    }
    GThread *earlier = crew->retired;
    crew->retired = g_thread_ref(g_thread_self());
    if (--crew->thread_count == 0)
        g_cond_signal(&crew->emptied);
    g_mutex_unlock(&crew->lock);
    if (earlier)
        g_thread_join(earlier);
    return NULL;
}

Crew *crew_new(void (*work)(void *item), int64_t idle_us)
{
    Crew *crew = g_new0(Crew, 1);
    crew->work = work;
    crew->idle_us = idle_us;
    g_mutex_init(&crew->lock);
    g_cond_init(&crew->called);
    g_cond_init(&crew->emptied);
    return crew;
}

void crew_free(Crew *crew)
{
    g_mutex_lock(&crew->lock);
    crew->is_closing = true;
    g_cond_broadcast(&crew->called);
    while (crew->thread_count > 0)
        g_cond_wait(&crew->emptied, &crew->lock);
    g_mutex_unlock(&crew->lock);
    g_clear_pointer(&crew->retired, g_thread_join);
    g_cond_clear(&crew->called);
    g_cond_clear(&crew->emptied);
    g_mutex_clear(&crew->lock);
    g_free(crew);
}

bool crew_add(Crew *crew, void *item, GError **error)
{
    g_mutex_lock(&crew->lock);
    bool has_thread = crew->thread_count > 0 || hire(crew, error);
    if (has_thread)
        g_queue_push_tail(&crew->items, item);
    g_mutex_unlock(&crew->lock);
    return has_thread;
}

void crew_wake(Crew *crew)
{
    g_mutex_lock(&crew->lock);
    call_another(crew);
    g_mutex_unlock(&crew->lock);
}
