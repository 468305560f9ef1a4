#include "launcher/protocol.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Followed by the groups, then by the strings: three paths, the arguments and the environment. */
typedef struct {
    Launch launch; /* its pointers mean nothing to the reader */
    size_t argument_count, variable_count;
} EncodedLaunch;

static void append_string(Bytes *bytes, const char *text)
{
    const char *written = text ? text : "";
    bytes_append(bytes, written, strlen(written) + 1);
}

static size_t append_strings(Bytes *bytes, const char *const *strings)
{
    size_t count = 0;
    while (strings && strings[count])
        append_string(bytes, strings[count++]);
    return count;
}

static Bytes encode_launch(const Launch *launch)
{
    Bytes bytes = {0};
    EncodedLaunch fixed = {*launch};
    bytes_append(&bytes, &fixed, sizeof fixed);
    bytes_append(&bytes, launch->groups, launch->group_count * sizeof(gid_t));
    append_string(&bytes, launch->dir);
    append_string(&bytes, launch->run_dir);
    append_string(&bytes, launch->report_name);
    fixed.argument_count = append_strings(&bytes, launch->argv);
    fixed.variable_count = append_strings(&bytes, launch->env);
    memcpy(bytes_front(&bytes), &fixed, sizeof fixed);
    return bytes;
}

bool protocol_queue_launch(Channel *channel, const Launch *launch)
{
    Bytes encoded = encode_launch(launch);
    bool fits = encoded.size <= LAUNCH_MAX_REQUEST_BYTES;
    if (fits) {
        size_t input_bytes = launch->input ? strlen(launch->input) : 0;
        MessageHeader start = {MESSAGE_START, encoded.size, launch->id, (int64_t)input_bytes};
        MessageHeader input = {.type = MESSAGE_INPUT, .id = launch->id};
        channel_queue(channel, start, bytes_front(&encoded));
        channel_queue_stream(channel, input, launch->input, input_bytes);
    }
    bytes_clear(&encoded);
    return fits;
}

static const char *take_string(const char **cursor)
{
    const char *text = *cursor;
    *cursor += strlen(text) + 1;
    return text;
}

static const char *const *take_strings(const char **cursor, const char **strings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        strings[i] = take_string(cursor);
    strings[count] = NULL;
    return strings;
}

LaunchRequest protocol_read_launch(const Message *message)
{
    void *memory = array_resize(NULL, message->header.size, 1);
    const EncodedLaunch *fixed = memcpy(memory, message->data, message->header.size);
    size_t arguments = fixed->argument_count, variables = fixed->variable_count;
    const char **strings = array_resize(NULL, arguments + variables + 2, sizeof *strings);

    Launch launch = fixed->launch;
    launch.input = NULL;
    launch.groups = (const gid_t *)(fixed + 1);
    const char *cursor = (const char *)(launch.groups + launch.group_count);
    launch.dir = take_string(&cursor);
    launch.run_dir = take_string(&cursor);
    launch.report_name = take_string(&cursor);
    launch.argv = take_strings(&cursor, strings, arguments);
    launch.env = take_strings(&cursor, strings + arguments + 1, variables);
    return (LaunchRequest){launch, message->header.number, memory, strings};
}

void launch_request_clear(LaunchRequest *request)
{
    free(request->memory);
    free(request->strings);
    *request = (LaunchRequest){0};
}

void protocol_queue_result(Channel *channel, uint64_t id, const LaunchResult *result, bool reusable)
{
    Bytes encoded = {0};
    bytes_append(&encoded, result, sizeof *result);
    append_string(&encoded, result->message);
    MessageHeader header = {MESSAGE_ENDED, encoded.size, id, reusable};
    channel_queue(channel, header, bytes_front(&encoded));
    bytes_clear(&encoded);
}

LaunchResult protocol_read_result(const Message *message)
{
    LaunchResult result;
    memcpy(&result, message->data, sizeof result);
    const char *text = message->data + sizeof result;
    result.message = *text ? text : NULL;
    return result;
}

LaunchResult launch_result_now(LaunchEnd end, const char *message)
{
    int64_t now_us = launch_monotonic_us();
    return (LaunchResult){.end = end,
                          .exit_code = -1,
                          .message = message,
                          .started_monotonic_us = now_us,
                          .ended_monotonic_us = now_us};
}

int64_t launch_monotonic_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * DULY_SECOND + now.tv_nsec / 1000;
}
