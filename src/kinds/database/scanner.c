#include "kinds/database/scanner.h"

static bool is_name_start(char character)
{
    return g_ascii_isalpha(character) || character == '_' || (guchar)character >= 0x80;
}

static bool is_name_part(char character)
{
    return is_name_start(character) || g_ascii_isdigit(character);
}

static bool starts_with(const char *at, const char *prefix)
{
    return strncmp(at, prefix, strlen(prefix)) == 0;
}

static bool is_delimiter(const SqlScanner *scanner, const char *at)
{
    return scanner->delimiter.size &&
           strncmp(at, scanner->delimiter.start, scanner->delimiter.size) == 0;
}

/* Each end_of function returns what follows the thing that starts at `at`, or NULL if it is never
 * closed. */
static const char *end_of_comment(const char *at, bool nests)
{
    int depth = 1;
    for (at += 2; *at; at++) {
        int step = starts_with(at, "*/") ? -1 : nests && starts_with(at, "/*");
        at += step != 0;
        depth += step;
        if (depth == 0)
            return at + 1;
    }
    return NULL;
}

static const char *end_of_quoted(const char *at, char closer, bool backslash_escapes)
{
    for (at++; *at; at++) {
        bool is_doubled = *at == closer && at[1] == closer && closer != ']';
        if (is_doubled || (backslash_escapes && *at == '\\' && at[1]))
            at++;
        else if (*at == closer)
            return at + 1;
    }
    return NULL;
}

static const char *end_of_name(const char *at)
{
    while (is_name_part(*at))
        at++;
    return at;
}

static bool starts_dollar_quote(const char *at)
{
    return *at == '$' && !g_ascii_isdigit(at[1]) && *end_of_name(at + 1) == '$';
}

static const char *end_of_dollar_quoted(const char *at)
{
    g_autofree char *tag = g_strndup(at, end_of_name(at + 1) + 1 - at);
    const char *closer = strstr(at + strlen(tag), tag);
    return closer ? closer + strlen(tag) : NULL;
}

static bool starts_line_comment(SqlDialect dialect, const char *at)
{
    if (dialect != SQL_MYSQL)
        return starts_with(at, "--");
    return *at == '#' || (starts_with(at, "--") && (guchar)at[2] <= ' ');
}

static bool starts_hidden_code(SqlDialect dialect, const char *at)
{
    return dialect == SQL_MYSQL && (starts_with(at, "/*!") || starts_with(at, "/*M!"));
}

static void skip_blanks(SqlScanner *scanner)
{
    for (const char *next = scanner->at; next;) {
        const char *at = scanner->at = next;
        if (g_ascii_isspace(*at))
            next = at + 1;
        else if (starts_line_comment(scanner->dialect, at))
            next = at + strcspn(at, scanner->dialect == SQL_POSTGRES ? "\r\n" : "\n");
        else if (starts_with(at, "/*") && !starts_hidden_code(scanner->dialect, at))
            next = end_of_comment(at, scanner->dialect == SQL_POSTGRES);
        else
            next = NULL;
    }
}

/* A colon straight after a name or number belongs to a slice or a label: a[1:n], again:LOOP. */
static bool starts_parameter(const SqlScanner *scanner, const char *at)
{
    return *at == ':' && is_name_start(at[1]) &&
           (at == scanner->text || !(is_name_part(at[-1]) || at[-1] == ':'));
}

static SqlTokenKind find_token(const SqlScanner *scanner, const char *at, const char **end)
{
    SqlDialect dialect = scanner->dialect;
    if (is_delimiter(scanner, at)) {
        *end = at + scanner->delimiter.size;
        return SQL_TOKEN_DELIMITER;
    }
    if (starts_with(at, "/*")) {
        *end = end_of_comment(at, dialect == SQL_POSTGRES);
        return SQL_TOKEN_HIDDEN;
    }
    if (starts_parameter(scanner, at)) {
        *end = end_of_name(at + 1);
        return SQL_TOKEN_PARAMETER;
    }
    if (*at == '\'' || (*at == '"' && dialect == SQL_MYSQL))
        *end = end_of_quoted(at, *at, scanner->backslash_escapes);
    else if (*at == '"' || (*at == '`' && dialect != SQL_POSTGRES))
        *end = end_of_quoted(at, *at, false);
    else if (*at == '[' && dialect == SQL_SQLITE)
        *end = end_of_quoted(at, ']', false);
    else if (dialect == SQL_POSTGRES && g_ascii_toupper(*at) == 'E' && at[1] == '\'')
        *end = end_of_quoted(at + 1, '\'', true);
    else if (dialect == SQL_POSTGRES && starts_dollar_quote(at))
        *end = end_of_dollar_quoted(at);
    else {
        for (*end = at + 1; is_name_part(*at) && (is_name_part(**end) || **end == '$'); ++*end)
            if (is_delimiter(scanner, *end))
                break;
        return is_name_part(*at) ? SQL_TOKEN_WORD : SQL_TOKEN_SYMBOL;
    }
    return SQL_TOKEN_QUOTED;
}

SqlToken sql_scan(SqlScanner *scanner)
{
    skip_blanks(scanner);
    const char *start = scanner->at, *end = start;
    SqlTokenKind kind = *start ? find_token(scanner, start, &end) : SQL_TOKEN_END;
    scanner->at = end ? end : start + strlen(start);
    return (SqlToken){end ? kind : SQL_TOKEN_UNCLOSED, start, scanner->at - start};
}

bool sql_token_is(SqlToken token, const char *words)
{
    while (*words) {
        size_t size = strcspn(words, " ");
        if (size == token.size && g_ascii_strncasecmp(words, token.start, size) == 0)
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

static SqlToken peek(SqlScanner scanner)
{
    return sql_scan(&scanner);
}

bool sql_starts_with(SqlScanner statement, const char *words)
{
    return sql_token_is(peek(statement), words);
}

bool sql_has_word(SqlScanner statement, const char *words)
{
    for (SqlToken token; (token = sql_scan(&statement)).kind != SQL_TOKEN_END;)
        if (sql_token_is(token, words))
            return true;
    return false;
}

/* What decides whether a semicolon ends the statement, or stands inside it. */
typedef struct {
    SqlToken first, last;
    bool may_have_body, is_named;
    int brackets, blocks;
} Nesting;

static bool opens_block(const Nesting *nesting, SqlToken token, const SqlScanner *scanner)
{
    if (!sql_token_is(token, "BEGIN") || sql_token_is(nesting->last, "."))
        return false;
    if (!nesting->last.start)
        return scanner->dialect == SQL_MYSQL && sql_token_is(peek(*scanner), "NOT");
    if (scanner->dialect == SQL_POSTGRES)
        return sql_token_is(peek(*scanner), "ATOMIC");
    bool may_nest = scanner->dialect == SQL_MYSQL;
    return nesting->brackets == 0 && (nesting->blocks > 0 ? may_nest : nesting->may_have_body);
}

/* The END of a CASE expression, or a column of that name, never follows a semicolon. */
static bool closes_block(const Nesting *nesting, SqlToken token, const SqlScanner *scanner)
{
    return nesting->blocks > 0 && sql_token_is(token, "END") &&
           sql_token_is(nesting->last, scanner->dialect == SQL_SQLITE ? ";" : "; BEGIN ATOMIC") &&
           !sql_token_is(peek(*scanner), "IF CASE LOOP WHILE REPEAT FOR");
}

static void follow(Nesting *nesting, SqlToken token, const SqlScanner *scanner)
{
    if (!nesting->first.start)
        nesting->first = token;
    if (!nesting->is_named && sql_token_is(nesting->first, "CREATE ALTER")) {
        nesting->may_have_body = sql_token_is(token, "TRIGGER PROCEDURE FUNCTION EVENT");
        nesting->is_named = nesting->may_have_body || sql_token_is(token, "TABLE VIEW INDEX");
    }
    nesting->brackets += sql_token_is(token, "(") - sql_token_is(token, ")");
    nesting->blocks += opens_block(nesting, token, scanner) - closes_block(nesting, token, scanner);
    nesting->last = token;
}

static bool ends_statement(const Nesting *nesting, SqlToken token, const SqlScanner *scanner)
{
    if (token.kind == SQL_TOKEN_END || token.kind == SQL_TOKEN_DELIMITER)
        return true;
    return !scanner->delimiter.size && sql_token_is(token, ";") && nesting->blocks == 0 &&
           nesting->brackets <= 0;
}

/* DELIMITER is the mysql client's word, but scripts for that client are full of it. */
static void read_delimiter(SqlScanner *scanner)
{
    const char *start = scanner->at + strspn(scanner->at, " \t");
    size_t size = strcspn(start, " \t\r\n");
    scanner->at = start + size;
    scanner->delimiter = (SqlToken){SQL_TOKEN_DELIMITER, start, size};
    if (sql_token_is(scanner->delimiter, ";"))
        scanner->delimiter.size = 0;
}

typedef struct {
    const char *at;
    int line;
} LineCounter;

static int line_of(LineCounter *counter, const char *at)
{
    for (; counter->at < at; counter->at++)
        counter->line += *counter->at == '\n';
    return counter->line;
}

static void clear_statement(void *statement)
{
    g_free(((SqlStatement *)statement)->sql);
}

GArray *sql_split(SqlScanner scanner, GError **error)
{
    g_autoptr(GArray) statements = g_array_new(false, false, sizeof(SqlStatement));
    g_array_set_clear_func(statements, clear_statement);
    LineCounter lines = {scanner.text, 1};
    Nesting nesting = {0};
    for (SqlToken token = {SQL_TOKEN_SYMBOL}; token.kind != SQL_TOKEN_END;) {
        token = sql_scan(&scanner);
        const char *start = nesting.first.start;
        if (token.kind == SQL_TOKEN_UNCLOSED) {
            error_set(error, DULY_ERROR_INVALID, "line %d: a %s starts here and is never closed",
                      line_of(&lines, token.start), *token.start == '/' ? "comment" : "quote");
            return NULL;
        }
        if (!start && scanner.dialect == SQL_MYSQL && sql_token_is(token, "DELIMITER")) {
            read_delimiter(&scanner);
        } else if (!ends_statement(&nesting, token, &scanner)) {
            follow(&nesting, token, &scanner);
        } else if (start) {
            size_t size = nesting.last.start + nesting.last.size - start;
            SqlStatement statement = {g_strndup(start, size), line_of(&lines, start)};
            g_array_append_val(statements, statement);
            nesting = (Nesting){0};
        }
    }
    return g_steal_pointer(&statements);
}
