#include "base/address.h"

#include <string.h>

#define ALPHANUMERIC G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS

/* RFC 5322's atext, less the "|" that some mailers take for a program to run. */
#define LOCAL_CHARACTERS ALPHANUMERIC "!#$%&'*+-/=?^_`{}~."
#define DOMAIN_CHARACTERS ALPHANUMERIC "-._"

static bool is_dotted(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0' && *text != '.' &&
           !g_str_has_suffix(text, ".") && !strstr(text, "..");
}

/* GLib follows IDNA 2003, which turns these into another domain than registries now give out. */
static bool has_ambiguous_letter(const char *domain)
{
    return g_regex_match_simple("[\u00df\u1e9e\u03c2\u200c\u200d]", domain, 0, 0);
}

/* To a mailer, a leading "-" is an option and a leading "/" a file. */
static char *read_mailbox(char *text)
{
    char *at = strchr(text, '@');
    if (at)
        *at = '\0';
    if (!is_dotted(text, LOCAL_CHARACTERS) || *text == '-' || *text == '/')
        return NULL;
    if (!at)
        return g_strdup(text);
    g_autofree char *domain = has_ambiguous_letter(at + 1) ? NULL : g_hostname_to_ascii(at + 1);
    return domain && is_dotted(domain, DOMAIN_CHARACTERS) ? g_strconcat(text, "@", domain, NULL)
                                                          : NULL;
}

static char *read_name(char *text)
{
    size_t length = strlen(g_strstrip(text));
    if (length < 2 || *text != '"' || text[length - 1] != '"')
        return length ? g_strdup(text) : NULL;
    GString *name = g_string_new(NULL);
    for (size_t i = 1; i < length - 1; i++) {
        i += text[i] == '\\';
        g_string_append_c(name, text[i]);
    }
    return g_string_free(name, name->len == 0);
}

static bool is_one_line(const char *text)
{
    for (const char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at))
            return false;
    return g_utf8_validate(text, -1, NULL);
}

static const char *explain_refusal(const char *mailbox)
{
    const char *at = strchr(mailbox, '@');
    if (!at || !g_utf8_validate(mailbox, -1, NULL))
        return "";
    if (has_ambiguous_letter(at))
        return " that Duly can send to: write this domain in its xn-- form";
    g_autofree char *local = g_strndup(mailbox, at - mailbox);
    return g_str_is_ascii(local) ? "" : " that Duly can send to: only ASCII may come before the @";
}

Address *address_parse(const char *text, GError **error)
{
    g_autofree char *copy = g_strstrip(g_strdup(text));
    g_autoptr(Address) address = g_new0(Address, 1);
    bool is_line = is_one_line(copy);
    char *mailbox = copy, *bracket = strrchr(copy, '<');
    if (bracket && g_str_has_suffix(bracket, ">")) {
        bracket[strlen(bracket) - 1] = '\0';
        *bracket = '\0';
        mailbox = g_strstrip(bracket + 1);
        address->name = read_name(copy);
    }
    g_autofree char *written = g_strdup(mailbox);
    address->mailbox = is_line ? read_mailbox(mailbox) : NULL;
    if (address->mailbox && strlen(address->mailbox) <= ADDRESS_MAX_BYTES &&
        (!address->name || strlen(address->name) <= ADDRESS_MAX_NAME_BYTES))
        return g_steal_pointer(&address);
    g_autofree char *shown = g_utf8_make_valid(text, (gssize)strnlen(text, 60));
    error_set(error, DULY_ERROR_INVALID, "\"%s\" is not an address%s",
              g_strstrip(g_strdelimit(shown, "\r\n", ' ')), explain_refusal(written));
    return NULL;
}

void address_free(Address *address)
{
    g_free(address->name);
    g_free(address->mailbox);
    g_free(address);
}

char *address_format(const Address *address)
{
    if (!address->name)
        return g_strdup(address->mailbox);
    g_autoptr(GString) name = g_string_new(address->name);
    g_string_replace(name, "\\", "\\\\", 0);
    g_string_replace(name, "\"", "\\\"", 0);
    return g_strdup_printf("\"%s\" <%s>", name->str, address->mailbox);
}

/* A space parts two addresses too, after one that is complete and before one that is bare. */
static size_t entry_length(const char *text)
{
    bool is_quoted = false, has_domain = false;
    size_t at = 0;
    for (; text[at]; at++) {
        if (is_quoted && text[at] == '\\' && text[at + 1])
            at++;
        else if (text[at] == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted && text[at] == '@')
            has_domain = true;
        else if (!is_quoted && (strchr(",;", text[at]) ||
                                (has_domain && text[at] == ' ' && !strchr("<> ", text[at + 1]))))
            break;
    }
    return at;
}

GPtrArray *address_parse_list(const char *text, GError **error)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func((GDestroyNotify)address_free);
    while (*(text += strspn(text, ",; \t"))) {
        g_autofree char *entry = g_strndup(text, entry_length(text));
        Address *address = address_parse(entry, error);
        if (!address)
            return NULL;
        g_ptr_array_add(list, address);
        text += strlen(entry);
    }
    return g_steal_pointer(&list);
}

bool address_has_domain(const Address *address)
{
    return strchr(address->mailbox, '@');
}
