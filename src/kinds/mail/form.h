/* A job's templates, fitted to its query's columns: a row in, a message's texts out. */
#pragma once

#include "kinds/export/template_facts.h"

typedef struct Form Form;

/* `columns` ends with NULL. A column hides a fact of the same name. Borrows `facts`. */
Form *form_new(const Mailing *mailing, const char *const *columns, const TemplateFacts *facts,
               GError **error);
void form_free(Form *form);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Form, form_free)

typedef enum {
    FORM_TO,
    FORM_SUBJECT,
    FORM_BODY,
    FORM_HTML,
    FORM_ATTACH,
    FORM_PART_COUNT,
} FormPart;

/* To be freed; NULL if the job has no such template. */
char *form_fill(const Form *form, FormPart part, const SqlValue *row);
