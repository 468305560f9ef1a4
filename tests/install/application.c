/* Runs what is due in the store that it is given. */
#include <duly.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    DulyError error = {0};
    Duly *duly = argc == 2 ? duly_open(argv[1], &error) : NULL;
    bool has_ticked = duly && duly_tick(duly, &error) >= 0;
    if (!has_ticked)
        fprintf(stderr, "%s\n", error.message);
    if (duly)
        duly_close(duly);
    return !has_ticked;
}
