#include "cli/terminal.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define COLUMN_GAP 2
#define NARROWEST_LAST_COLUMN 24
#define NARROWEST_COLUMN 8
#define OWN_LINE_INDENT 4
#define USUAL_WIDTH 80

static const char *const STYLE_CODES[] = {"", "1", "2", "31", "32", "33", "34"};

typedef struct {
    const char *text;
    int width;
    Style style;
} Cell;

struct Table {
    size_t column_count;
    GArray *cells;
    GStringChunk *texts;
};

int terminal_width(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

static bool uses_colour(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
           isatty(STDOUT_FILENO);
}

static void print_styled(Style style, const char *text, size_t size, bool colours)
{
    if (colours && style != PLAIN)
        printf("\033[%sm%.*s\033[0m", STYLE_CODES[style], (int)size, text);
    else
        fwrite(text, 1, size, stdout);
}

char *terminal_clean(const char *text)
{
    char *clean = g_utf8_make_valid(text, -1);
    for (char *next = clean; *next; next = g_utf8_next_char(next))
        if (g_unichar_iscntrl(g_utf8_get_char(next)))
            memset(next, ' ', g_utf8_next_char(next) - next);
    return clean;
}

void terminal_print(Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool ends_line = g_str_has_suffix(format, "\n");
    g_autofree char *clean = terminal_clean(text);
    print_styled(style, clean, strlen(clean) - ends_line, style != PLAIN && uses_colour());
    if (ends_line)
        putchar('\n');
}

/* The end of the part of `text` that fits in `room` cells, whose width is left in `*width`. */
static const char *fit(const char *text, int room, int *width)
{
    for (*width = 0; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        int cells = character < 0x80                   ? 1
                    : g_unichar_iszerowidth(character) ? 0
                                                       : 1 + g_unichar_iswide(character);
        if (*width + cells > room)
            break;
        *width += cells;
    }
    return text;
}

Table *table_new(const char *const *headings)
{
    Table *table = g_new0(Table, 1);
    table->cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    table->texts = g_string_chunk_new(65536);
    for (; *headings; headings++, table->column_count++)
        table_add(table, BOLD, *headings);
    return table;
}

void table_free(Table *table)
{
    g_array_unref(table->cells);
    g_string_chunk_free(table->texts);
    g_free(table);
}

void table_add(Table *table, Style style, const char *text)
{
    g_autofree char *clean = terminal_clean(text ? text : "-");
    Cell cell = {g_string_chunk_insert(table->texts, clean), 0, text ? style : DIM};
    fit(cell.text, G_MAXINT - 2, &cell.width);
    g_array_append_val(table->cells, cell);
}

void table_addf(Table *table, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add(table, style, text);
}

size_t table_row_count(const Table *table)
{
    return table->cells->len / table->column_count - 1;
}

static bool is_uniform(const Table *table, size_t column)
{
    const char *first = NULL;
    for (size_t i = table->column_count + column; i < table->cells->len; i += table->column_count) {
        const char *text = g_array_index(table->cells, Cell, i).text;
        if (g_str_equal(text, "-"))
            continue;
        if (first && !g_str_equal(text, first))
            return false;
        first = text;
    }
    return true;
}

void table_drop_if_uniform(Table *table, size_t column)
{
    if (!is_uniform(table, column))
        return;
    guint kept = 0;
    for (guint i = 0; i < table->cells->len; i++)
        if (i % table->column_count != column)
            g_array_index(table->cells, Cell, kept++) = g_array_index(table->cells, Cell, i);
    g_array_set_size(table->cells, kept);
    table->column_count--;
}

/* Returns the cells of the terminal that it took. */
static int print_cell(const Cell *cell, int room, bool colours)
{
    int width;
    bool is_cut = cell->width > room;
    const char *end = fit(cell->text, room - is_cut, &width);
    print_styled(cell->style, cell->text, end - cell->text, colours);
    fputs(is_cut ? "…" : "", stdout);
    return width + is_cut;
}

/* Narrows the widest columns until all but the last fit in the line. */
static int *choose_widths(const Table *table, int line_width)
{
    size_t last = table->column_count - 1;
    int *widths = g_new0(int, table->column_count);
    for (guint i = 0; i < table->cells->len; i++) {
        int *width = &widths[i % table->column_count];
        *width = MAX(*width, MIN(g_array_index(table->cells, Cell, i).width, line_width));
    }
    for (;;) {
        int total = -COLUMN_GAP, *widest = widths;
        for (size_t column = 0; column < last; column++) {
            total += widths[column] + COLUMN_GAP;
            widest = widths[column] > *widest ? &widths[column] : widest;
        }
        widths[last] = line_width - total - COLUMN_GAP;
        if (total <= line_width || *widest <= NARROWEST_COLUMN)
            return widths;
        --*widest;
    }
}

void table_print(const Table *table)
{
    size_t last = table->column_count - 1;
    int line_width = terminal_width() ? terminal_width() : G_MAXINT - 2;
    g_autofree int *widths = choose_widths(table, line_width);
    bool colours = uses_colour();
    for (guint i = 0; i < table->cells->len; i += table->column_count) {
        const Cell *row = &g_array_index(table->cells, Cell, i);
        int gap = 0, room = widths[last];
        for (size_t column = 0; column < last; column++) {
            printf("%*s", gap, "");
            gap = widths[column] + COLUMN_GAP - print_cell(&row[column], widths[column], colours);
        }
        bool is_cramped = room < MIN(row[last].width, NARROWEST_LAST_COLUMN);
        bool is_heading = i == 0;
        if (row[last].width > 0 && !(is_cramped && is_heading)) {
            printf("%s%*s", is_cramped ? "\n" : "", is_cramped ? OWN_LINE_INDENT : gap, "");
            print_cell(&row[last], is_cramped ? line_width - OWN_LINE_INDENT : room, colours);
        }
        putchar('\n');
    }
}

void json_list_add(JsonList *list, const json_t *item)
{
    g_autofree char *text = json_dumps(item, JSON_REAL_PRECISION(12));
    fputs(list->count++ ? ",\n  " : "[\n  ", stdout);
    fputs(text, stdout);
}

void json_list_end(const JsonList *list)
{
    puts(list->count ? "\n]" : "[]");
}
