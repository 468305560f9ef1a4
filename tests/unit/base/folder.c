#include "base/folder.h"

#include "testing.h"

#include <sys/stat.h>
#include <unistd.h>

#define NOBODY 65534

/* Root is not held up by a folder's mode. */
static void a_folder_goes_whatever_modes_its_owner_gave_it(void)
{
    uid_t user = geteuid();
    g_assert_cmpint(seteuid(user ? user : NOBODY), ==, 0);
    char parent[] = "/tmp/duly-folder-XXXXXX";
    g_assert_nonnull(mkdtemp(parent));
    g_autofree char *outer = g_build_filename(parent, "run", NULL);
    g_autofree char *inner = g_build_filename(outer, "closed", NULL);
    g_autofree char *file = g_build_filename(inner, "file", NULL);
    g_assert_cmpint(g_mkdir_with_parents(inner, 0700), ==, 0);
    g_assert_true(g_file_set_contents(file, "", 0, NULL));
    g_assert_true(chmod(inner, 0) == 0 && chmod(outer, 0500) == 0);

    g_autoptr(GError) error = NULL;
    folder_remove(parent, "run", &error);
    g_assert_no_error(error);
    g_assert_cmpint(rmdir(parent), ==, 0);
    g_assert_cmpint(seteuid(user), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_folder_goes_whatever_modes_its_owner_gave_it);
    return g_test_run();
}
