/* What a Duly is. The lock of lib/process.h guards all that has no word on it here. */
#pragma once

#include "duly.h"
#include "lib/doorbell.h"
#include "service/node.h"

typedef struct {
    DulyHandler function;
    void *context;
} Handler;

struct Duly {
    Application application;
    char *location; /* of the store; it never changes */

    /* These change only while there are no runners, which therefore read them freely. */
    GHashTable *handlers; /* names to Handler */
    Offer offer;
    char *node;
    char **tags, **groups;
    int64_t slots;
    DulyTrouble on_trouble;
    void *trouble_context;

    json_t *values; /* names to text */

    GPtrArray *runners;   /* Runner: the scheduling thread, and one for each duly_tick */
    struct Runner *timer; /* the former, until someone undertakes to stop it */
    int stopper_count;
    _Atomic(Doorbell *) bell; /* from the first start until the end; read without the lock */
    atomic_bool is_listening, was_stopped; /* likewise; the first is whether there is a `timer` */

    GMutex service_lock;
    Service *service; /* under that lock, for the application's own calls; opened when needed */
};

/* Where changes are put down to the library. */
Service *instance_open_store(const Duly *duly, GError **error);

/* run.c */
bool run_handle(const Application *application, Task *task, GError **error);
bool run_is_on_this_thread(void);
