/* What a search for text goes through: each job's name, description and tags, which every role may
 * see. It is a small part of a definition, and letter case is folded here, since the databases fold
 * only ASCII. The folding is part of the store's format. */
#pragma once

#include "store/jobs.h"

#include <jansson.h>

/* `definition` is the record's, or NULL to have it parsed. */
void store_job_texts_put(Db *db, const JobRecord *record, const json_t *definition);
void store_job_texts_remove(Db *db, const char *job);

/* For LIKE with JOB_TEXT_ESCAPE: finds `part` anywhere, in any case. To be freed. */
char *job_texts_pattern(const char *part);
#define JOB_TEXT_ESCAPE " ESCAPE '!'"
