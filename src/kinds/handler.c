/* The `handler` kind. Only a node that offers the handler is given its calls. */
#include "kinds/task.h"

static bool call_application(Task *task, GError **error)
{
    const Application *application = task_context(task);
    return application->handle(application, task, error);
}

static void start(const KindHost *host, Call *call)
{
    tasks_start(host->tasks, call, call_application, NULL, host->application);
}

const Kind HANDLER_KIND = {"handler", start, kind_stop_task};
