/* Quartz's XML job files, schema versions 1.8 and 2.0. */
#pragma once

#include "formats/job_set_builder.h"

/* Each job has a copy of its data for each of its triggers. This bounds all the copies together. */
#define QUARTZ_MAX_COPIED_BYTES (64 * 1024 * 1024)

/* Any XML counts, since no other format is XML. */
bool quartz_xml_recognise(const char *text);

void quartz_xml_read(JobSetBuilder *builder, const char *text);
