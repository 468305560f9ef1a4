/* The console's files, which web/embed.js writes out as C. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *bytes;
    size_t size;
} AssetContent;

/* `path` has a hash of the content in it, so what it names never changes. */
typedef struct {
    const char *path, *media_type, *tag;
    AssetContent plain, gzipped;
} Asset;

/* Ends with a row whose path is NULL. */
extern const Asset ASSETS[];

/* HTML, in which @PREFIX@ stands for the path of public_url. */
extern const char CONSOLE_PAGE[];
