#include "model/mail_settings.h"

#include "testing.h"

static void a_password_goes_in_clear_only_to_loopback(void)
{
    static const struct {
        const char *url;
        MailTls tls;
    } cases[] = {
        {"smtp://me@mail.example.org:587", TLS_REQUIRED},
        {"smtp://me@127.0.0.1.example.org", TLS_REQUIRED},
        {"smtp://me@localhost.example.org", TLS_REQUIRED},
        {"smtp://me@[2001:db8::1]", TLS_REQUIRED},
        {"smtps://localhost", TLS_REQUIRED},
        {"smtp://localhost?starttls=required", TLS_REQUIRED},
        {"smtp://mail.example.org", TLS_IF_OFFERED},
        {"smtp://mail.example.org?starttls=off", TLS_OFF},
        {"smtp://me@127.0.0.2:2525/", TLS_UNCHECKED},
        {"smtp://me@[::1]", TLS_UNCHECKED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(MailServer) server = mail_server_parse(cases[i].url, NULL);
        g_assert_cmpint(server->tls, ==, cases[i].tls);
    }
}

static void a_bad_url_is_refused_with_the_cause(void)
{
    static const char *const cases[][2] = {
        {"smtp://me@mail.example.org?starttls=off", "never sent"},
        {"smtp://me:hunter2@mail.example.org", "duly secret set mail.password"},
        {"smtp://me@example.org@mail.example.org", "%40"},
        {"mail.example.org:25", "expected smtp://"},
        {"smtp://mail.example.org?tls=1", "starttls=required"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(mail_server_parse(cases[i][0], &error));
        g_assert_nonnull(strstr(error->message, cases[i][1]));
        g_assert_null(strstr(error->message, "hunter2"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_password_goes_in_clear_only_to_loopback);
    ADD_TEST(a_bad_url_is_refused_with_the_cause);
    return g_test_run();
}
