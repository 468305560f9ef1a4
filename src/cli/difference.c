#include "cli/difference.h"

#include "cli/terminal.h"
#include "formats/yaml_writer.h"

static void print_member(char sign, const char *key, json_t *value)
{
    if (!value)
        return;
    g_autoptr(json_t) member = json_pack("{sO}", key, value);
    g_autofree char *yaml = yaml_from_json(member);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(yaml), "\n", -1);
    for (char **line = lines; *line; line++)
        terminal_print(sign == '+' ? GREEN : RED, "    %c %s\n", sign, *line);
}

/* A calendar is a list, and is shown as the one member of a mapping. */
static json_t *as_mapping(const json_t *change, const char *side)
{
    json_t *value = json_object_get(change, side);
    if (json_is_array(value))
        return json_pack("{sO}", json_member_text(change, "name"), value);
    return json_is_object(value) ? json_incref(value) : json_object();
}

void difference_print(const json_t *change)
{
    const char *action = json_member_text(change, "action");
    bool is_added = g_str_equal(action, "added"), is_removed = g_str_equal(action, "removed");
    terminal_print(is_added     ? GREEN
                   : is_removed ? RED
                                : YELLOW,
                   "%c %s %s\n",
                   is_added     ? '+'
                   : is_removed ? '-'
                                : '~',
                   json_member_text(change, "kind"), json_member_text(change, "name"));
    g_autoptr(json_t) before = as_mapping(change, "before");
    g_autoptr(json_t) after = as_mapping(change, "after");
    g_autoptr(json_t) keys = json_copy(after);
    json_object_update_missing(keys, before);
    const char *key;
    json_t *value;
    json_object_foreach(keys, key, value) {
        json_t *old = json_object_get(before, key), *new = json_object_get(after, key);
        bool goes_without_saying =
            (is_added || is_removed) && g_str_equal(key, "enabled") && json_is_true(value);
        if (json_equal(old, new) || goes_without_saying)
            continue;
        print_member('-', key, old);
        print_member('+', key, new);
    }
}
