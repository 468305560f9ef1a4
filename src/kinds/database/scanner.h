/* Reads SQL just far enough to find its parameters and the ends of its statements. Pure. */
#pragma once

#include "kinds/connection.h"

typedef enum {
    SQL_TOKEN_END,
    SQL_TOKEN_WORD,      /* a keyword, name or number */
    SQL_TOKEN_QUOTED,    /* text or a name, with its quotes */
    SQL_TOKEN_PARAMETER, /* with its colon */
    SQL_TOKEN_HIDDEN,    /* a comment whose content MySQL executes */
    SQL_TOKEN_DELIMITER, /* the one that a DELIMITER line has set */
    SQL_TOKEN_SYMBOL,
    SQL_TOKEN_UNCLOSED, /* a quote or comment, and all that follows */
} SqlTokenKind;

typedef struct {
    SqlTokenKind kind;
    const char *start;
    size_t size;
} SqlToken;

typedef struct {
    SqlDialect dialect;
    bool backslash_escapes; /* in ordinary strings */
    const char *text, *at;
    SqlToken delimiter; /* empty while it is the semicolon */
} SqlScanner;

/* Passes over space and comments. */
SqlToken sql_scan(SqlScanner *scanner);

/* Whether the token is one of `words`, which are in capitals with a space between each two. */
bool sql_token_is(SqlToken token, const char *words);

/* Whether the statement starts with one of `words`, and whether it has one anywhere. */
bool sql_starts_with(SqlScanner statement, const char *words);
bool sql_has_word(SqlScanner statement, const char *words);

typedef struct {
    char *sql; /* from its first token to its last, without the semicolon */
    int line;  /* of its first token, from 1 */
} SqlStatement;

/* The SqlStatements that are left, without empty ones. */
GArray *sql_split(SqlScanner scanner, GError **error);
