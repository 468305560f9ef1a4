#include "store/columns.h"

#include "base/text.h"

void columns_read(Db *db, int first, const Column *columns, size_t count, void *record)
{
    for (size_t i = 0; i < count; i++) {
        void *member = G_STRUCT_MEMBER_P(record, columns[i].offset);
        int column = first + (int)i;
        switch (columns[i].type) {
        case COLUMN_INTEGER:
            *(int64_t *)member = db_integer(db, column);
            break;
        case COLUMN_FLAG:
            *(bool *)member = db_integer(db, column) != 0;
            break;
        case COLUMN_TEXT:
            *(char **)member = g_strdup(db_text(db, column));
            break;
        case COLUMN_NAME: {
            int value = text_index(db_text(db, column), columns[i].names);
            *(int *)member = MAX(value, 0);
            if (value < 0)
                db_fail(db, DULY_ERROR_UNAVAILABLE, "the store holds the unknown value \"%s\"",
                        db_text(db, column));
            break;
        }
        }
    }
}

void columns_bind(const Column *columns, size_t count, const void *record, DbValue *values)
{
    for (size_t i = 0; i < count; i++) {
        const void *member = (const char *)record + columns[i].offset;
        switch (columns[i].type) {
        case COLUMN_INTEGER:
            values[i] = DB_INT(*(const int64_t *)member);
            break;
        case COLUMN_FLAG:
            values[i] = DB_INT(*(const bool *)member);
            break;
        case COLUMN_TEXT:
            values[i] = DB_TEXT(*(char *const *)member);
            break;
        case COLUMN_NAME:
            values[i] = DB_TEXT(columns[i].names[*(const int *)member]);
            break;
        }
    }
}

const char *columns_sql(const char **cache, const char *format, size_t first, size_t last)
{
    if (g_once_init_enter(cache)) {
        g_autoptr(GString) parameters = g_string_new(NULL);
        for (size_t number = first; number <= last; number++)
            g_string_append_printf(parameters, number == first ? "$%zu" : ", $%zu", number);
        GString *sql = g_string_new(format);
        g_string_replace(sql, "%s", parameters->str, 1);
        g_once_init_leave(cache, g_string_free(sql, FALSE));
    }
    return *cache;
}

GPtrArray *columns_select(Db *db, const RecordType *type, const char *sql, DbArguments arguments)
{
    GPtrArray *records = g_ptr_array_new_with_free_func(type->free);
    db_query(db, sql, arguments);
    while (db_next_row(db)) {
        void *record = g_malloc0(type->size);
        columns_read(db, 0, type->columns, type->count, record);
        g_ptr_array_add(records, record);
    }
    return records;
}

void *columns_select_one(Db *db, const RecordType *type, const char *sql, DbArguments arguments)
{
    g_autoptr(GPtrArray) found = columns_select(db, type, sql, arguments);
    return found->len ? g_ptr_array_steal_index(found, 0) : NULL;
}

void columns_write(Db *db, const RecordType *type, const char *sql, const void *record)
{
    DbValue values[COLUMNS_MAX];
    columns_bind(type->columns, type->count, record, values);
    db_execute(db, sql, (DbArguments){values, type->count});
}

void columns_free(const RecordType *type, void *record)
{
    for (size_t i = 0; record && i < type->count; i++)
        if (type->columns[i].type == COLUMN_TEXT)
            g_free(G_STRUCT_MEMBER(char *, record, type->columns[i].offset));
    g_free(record);
}
