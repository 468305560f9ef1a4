/* The commands on who may use the API. */
#include "cli/accounts.h"

#define ROLE_HELP "viewer, operator or admin"

static const Option USER_OPTIONS[] = {{"role", OPTION_TEXT, "ROLE", ROLE_HELP}, {NULL}};

static const Option TOKEN_OPTIONS[] = {
    {"role", OPTION_TEXT, "ROLE", ROLE_HELP "; or tick or worker, which can do nothing else"},
    {"expires", OPTION_TEXT, "DURATION", "How long the token works (default: never expires)"},
    {"handler", OPTION_TEXTS, "NAME",
     "Let a worker offer only this handler or glob; may be repeated"},
    {NULL},
};

static const Option AUDIT_OPTIONS[] = {
    {"job", OPTION_TEXT, "JOB", "Only what concerns this job"},
    {"actor", OPTION_TEXT, "NAME", "Only what this account, token:NAME or address did"},
    {"from", OPTION_TEXT, "TIME", "Only from this time on"},
    {"to", OPTION_TEXT, "TIME", "Only up to this time"},
    {"limit", OPTION_COUNT, "N", "The most entries; 0 for all (default: 50)"},
    {"diff", OPTION_FLAG, NULL, "Show how definitions changed"},
    {NULL},
};

const CliCommand ACCOUNT_COMMANDS[] = {
    {"login", "[EMAIL]", "Print a one-time link that logs in, or makes the first administrator",
     "duly login ann@example.org", login_command, 0, 1},
    {"user",
     "[list | add EMAIL --role ROLE | role EMAIL ROLE | password EMAIL | remove EMAIL | "
     "sessions [EMAIL] | logout EMAIL|SESSION]",
     "Let people use the API",
     "duly user list\n"
     "duly user add ann@example.org --role operator\n"
     "duly user role ann@example.org admin\n"
     "duly user password ann@example.org\n"
     "duly user remove ann@example.org\n"
     "duly user sessions ann@example.org\n"
     "duly user logout ann@example.org",
     user_command, 0, 3, USER_OPTIONS},
    {"token", "[list | create NAME --role ROLE | revoke NAME]", "Let programs use the API",
     "duly token list\n"
     "duly token create deploy --role operator --expires 90d\n"
     "duly token revoke deploy",
     token_command, 0, 2, TOKEN_OPTIONS},
    {"audit", "", "Show who changed or triggered what, newest first",
     "duly audit --job backup --diff", audit_command, 0, 0, AUDIT_OPTIONS},
    {NULL},
};
