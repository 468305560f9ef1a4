/* What templates can say of a run. */
#pragma once

#include "kinds/connection.h"
#include "model/template.h"

typedef struct {
    SqlValue values[FACT_COUNT];
} TemplateFacts;

/* Times are the due time's, so that they are the same in every call. The number of rows is 0. */
TemplateFacts template_facts_gather(const Job *job, const Run *run);
void template_facts_set_rows(TemplateFacts *facts, int64_t rows);

void template_facts_clear(TemplateFacts *facts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TemplateFacts, template_facts_clear)
