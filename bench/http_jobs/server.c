/* A web server on loopback that prints its port, and answers each request with how many it has had
 * and when the last one came. Requests for /count are not counted. */
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <glib.h>
#include <netinet/in.h>
#include <stdio.h>

typedef struct {
    long count;
    double last_s;
} Tally;

static void answer(struct evhttp_request *request, void *context)
{
    Tally *tally = context;
    if (!g_str_equal(evhttp_request_get_uri(request), "/count"))
        *tally = (Tally){tally->count + 1, (double)g_get_real_time() / G_USEC_PER_SEC};
    evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%ld %f\n", tally->count,
                        tally->last_s);
    evhttp_send_reply(request, HTTP_OK, "OK", NULL);
}

int main(void)
{
    struct event_base *loop = event_base_new();
    struct evhttp *server = evhttp_new(loop);
    Tally tally = {0};
    evhttp_set_gencb(server, answer, &tally);
    struct evhttp_bound_socket *bound = evhttp_bind_socket_with_handle(server, "127.0.0.1", 0);
    struct sockaddr_in address = {0};
    if (!bound || getsockname(evhttp_bound_socket_get_fd(bound), (struct sockaddr *)&address,
                              &(socklen_t){sizeof address}) != 0)
        return 1;
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    return event_base_dispatch(loop);
}
