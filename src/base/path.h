#pragma once

/* The absolute path that leads where `path` does. Links stay as they are written, so that one that
 * is swapped later is followed, unless a ".." comes after them. */
char *path_absolute(const char *path);
