/* What a mysql:// URL says. */
#pragma once

#include "kinds/task.h"

/* Any of the texts may be NULL. */
typedef struct {
    char *host, *user, *password, *database;
    int port; /* or 0 */
    char *socket, *ssl_ca, *ssl_cert, *ssl_key;
    bool uses_tls; /* and verifies the server */
} MysqlAddress;

/* No error quotes the URL. */
MysqlAddress *mysql_address_parse(const DeclaredConnection *declared, GError **error);
void mysql_address_free(MysqlAddress *address);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MysqlAddress, mysql_address_free)
