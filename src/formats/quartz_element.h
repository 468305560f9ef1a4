/* An XML document as a tree of elements. Readers take the elements that they understand, and those
 * that nobody took are reported as not carried over. */
#pragma once

#include "formats/job_set_builder.h"

typedef struct {
    JobSetBuilder *builder;
    char *name; /* without its namespace */
    char *text; /* trimmed */
    int line;
    GPtrArray *children; /* Element */
    bool taken;
} Element;

/* The root, or NULL after reporting why there is none. Opens no file and no connection. */
Element *element_parse_document(JobSetBuilder *builder, const char *text);
void element_free(Element *element);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Element, element_free)

/* Takes every child of that name. The array borrows them. */
GPtrArray *element_take_all(Element *parent, const char *name);

/* Takes the first child of that name; NULL if there is none or it is empty. */
Element *element_take(Element *parent, const char *name);
const char *element_take_text(Element *parent, const char *name);

/* Takes all that is inside an element which had an error, and so was not read to its end. */
void element_take_rest(Element *element);

/* As element_take, but reports an error if there is none. */
Element *element_require(Element *parent, const char *name);

/* Leaves `number` as it is if `element` is NULL. False after reporting an error. */
bool element_number(const Element *element, int64_t least, int64_t most, int64_t *number);

/* Adds a problem at the element's line. Returns false. */
bool element_report(const Element *element, Severity severity, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Warns of each outermost descendant that was not taken. */
void element_report_rest(const Element *element);
