/* GLib builds its locks from futexes, in code that ThreadSanitizer does not see. These take the
 * place of its functions, call them, and say what they mean. */
#include <glib.h>

#ifdef __SANITIZE_THREAD__
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

/* Filled in before there are threads. */
#define WRAPPED(X)                                                                                 \
    X(g_mutex_lock)                                                                                \
    X(g_mutex_trylock)                                                                             \
    X(g_mutex_unlock)                                                                              \
    X(g_cond_wait)                                                                                 \
    X(g_cond_wait_until)                                                                           \
    X(g_atomic_rc_box_release_full)                                                                \
    X(g_once_init_enter)                                                                           \
    X(g_once_init_leave)
#define DECLARE(name) static __typeof__(name) *real_##name;
#define FIND(name) real_##name = dlsym(RTLD_NEXT, #name);
WRAPPED(DECLARE)

__attribute__((constructor)) static void find_real_functions(void)
{
    WRAPPED(FIND)
}

void(g_mutex_lock)(GMutex *mutex)
{
    real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

gboolean(g_mutex_trylock)(GMutex *mutex)
{
    if (!real_g_mutex_trylock(mutex))
        return FALSE;
    __tsan_acquire(mutex);
    return TRUE;
}

void(g_mutex_unlock)(GMutex *mutex)
{
    __tsan_release(mutex);
    real_g_mutex_unlock(mutex);
}

void g_cond_wait(GCond *condition, GMutex *mutex)
{
    __tsan_release(mutex);
    real_g_cond_wait(condition, mutex);
    __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean was_signalled = real_g_cond_wait_until(condition, mutex, end_time);
    __tsan_acquire(mutex);
    return was_signalled;
}

gboolean(g_once_init_enter)(volatile void *location)
{
    gboolean is_first = real_g_once_init_enter(location);
    __tsan_acquire((void *)location);
    return is_first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    __tsan_release((void *)location);
    real_g_once_init_leave(location, result);
}

/* A queue's links are made and freed inside its lock, so these two have to take it themselves. */
void g_async_queue_push(GAsyncQueue *queue, void *data)
{
    g_async_queue_lock(queue);
    g_async_queue_push_unlocked(queue, data);
    __tsan_release(queue);
    g_async_queue_unlock(queue);
}

void *g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout_us)
{
    void *data = NULL;
    for (guint64 waited_us = 0; !data && waited_us <= timeout_us; waited_us += 1000) {
        g_usleep(1000);
        g_async_queue_lock(queue);
        __tsan_acquire(queue);
        data = g_async_queue_try_pop_unlocked(queue);
        __tsan_release(queue);
        g_async_queue_unlock(queue);
    }
    return data;
}

static _Thread_local GDestroyNotify box_clear;

static void clear_box(void *box)
{
    __tsan_acquire(box);
    if (box_clear)
        box_clear(box);
}

void g_atomic_rc_box_release_full(void *box, GDestroyNotify clear)
{
    __tsan_release(box);
    box_clear = clear;
    real_g_atomic_rc_box_release_full(box, clear_box);
}
#endif
