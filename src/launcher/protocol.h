/* What the client and duly-launcher agree on. */
#pragma once

#include "launcher/channel.h"
#include "launcher/launch.h"

#include <stdatomic.h>
#include <sys/resource.h>

#define LAUNCHER_PROGRAM "duly-launcher"

/* The program's only argument. Change it with any layout, since an upgrade can replace the program
 * under a running service. */
#define LAUNCHER_PROTOCOL "--protocol=1"
#define LAUNCHER_EXIT_WRONG_PROTOCOL 2

/* How long the launcher tries to end its commands once the client is gone. */
#define LAUNCHER_EXIT_WAIT_US (5 * DULY_SECOND)

/* The descriptors that the program starts with. */
enum {
    LAUNCHER_FD_SOCKET = 3,
    LAUNCHER_FD_RECORD,
    LAUNCHER_FD_PAGE,
    LAUNCHER_FD_END,
};

/* Memory that the client writes, and the launcher and all supervisors read. */
typedef struct {
    _Atomic int64_t renewed_monotonic_us;
    rlim_t open_files_limit;
    size_t first_slot; /* of the record; those before it are a dead launcher's */
} SharedPage;

/* A decoded Launch, whose input is not in `launch` but follows in messages of its own. */
typedef struct {
    Launch launch;
    int64_t input_bytes;
    char *memory;
    const char **strings;
} LaunchRequest;

/* False, with nothing queued, if it is over LAUNCH_MAX_REQUEST_BYTES. */
bool protocol_queue_launch(Channel *channel, const Launch *launch);
LaunchRequest protocol_read_launch(const Message *message);
void launch_request_clear(LaunchRequest *request);

void protocol_queue_result(Channel *channel, uint64_t id, const LaunchResult *result,
                           bool reusable);

/* The result's text points into `message`. */
LaunchResult protocol_read_result(const Message *message);

/* A result with no exit status, which starts and ends now. */
LaunchResult launch_result_now(LaunchEnd end, const char *message);

int64_t launch_monotonic_us(void);
