/* The settings that say how mail leaves, and what a notice looks like. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#define MAIL_PASSWORD_SECRET "mail.password"

#define MAIL_MAX_LINE 1024
#define MAIL_MAX_BODY 4096

#define MAIL_DEFAULT_SUBJECT "[Duly] {headline}"
#define MAIL_DEFAULT_BODY "{headline}\\n\\n{details}"

/* Each is empty where it is not set. */
typedef struct {
    char url[MAIL_MAX_LINE], from[MAIL_MAX_LINE], to[MAIL_MAX_LINE];
    char subject[MAIL_MAX_LINE], body[MAIL_MAX_BODY];
} MailSettings;

/* What those two templates may name. */
extern const char *const NOTICE_FIELDS[];

/* `fields` has text for each of those. In a template, a typed "\n" is a line break. */
char *notice_template_fill(const char *template, const json_t *fields);

/* For rows of SETTINGS. */
bool read_mail_url(const char *text, void *member, GError **error);
bool read_mail_from(const char *text, void *member, GError **error);
bool read_mail_to(const char *text, void *member, GError **error);
bool read_mail_subject(const char *text, void *member, GError **error);
bool read_mail_body(const char *text, void *member, GError **error);

typedef enum {
    TLS_OFF,
    TLS_UNCHECKED, /* if it is offered, with any certificate */
    TLS_IF_OFFERED,
    TLS_REQUIRED,
} MailTls;

typedef struct {
    char *url;      /* scheme, host and port only */
    char *user;     /* or NULL for no login */
    char *own_name; /* to greet it with, or NULL for the host's */
    MailTls tls;
} MailServer;

/* Reads `mail.url`. A login to any host but this one requires TLS. */
MailServer *mail_server_parse(const char *text, GError **error);
void mail_server_free(MailServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MailServer, mail_server_free)
