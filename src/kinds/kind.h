/* A kind of job: what it takes to carry out a Call. Adding one is a file and a row in kinds.c. */
#pragma once

#include "engine/call.h"
#include "kinds/account.h"
#include "kinds/keyring.h"

#include <event2/event.h>

typedef struct Commands Commands;
typedef struct Requests Requests;
typedef struct Task Task;
typedef struct Tasks Tasks;

/* The program that a node is embedded in. */
typedef struct Application Application;
struct Application {
    /* A TaskFunction for the calls of its handlers. */
    bool (*handle)(const Application *application, Task *task, GError **error);

    /* A new object of the names in ${app.NAME} to their text, as they are now. */
    json_t *(*values)(const Application *application);
};

/* What a node lends its kinds. It outlives them. */
typedef struct {
    struct event_base *loop; /* the node looks for its calls' news after every event */
    Commands *commands;
    Tasks *tasks;
    Requests *requests;
    Keyring *keyring;
    const Application *application; /* or NULL */
    const Catalog *catalog;
} KindHost;

typedef struct {
    const char *name; /* Job.kind */

    /* Leads to one call_end, on the loop's thread. */
    void (*start)(const KindHost *host, Call *call);
    void (*stop)(const KindHost *host, Call *call);
} Kind;

extern const Kind COMMAND_KIND, SQL_KIND, BACKUP_KIND, EXPORT_KIND;
extern const Kind HOUSEKEEPING_KIND, HANDLER_KIND;
extern const Kind IMPORT_KIND, MAIL_KIND;
