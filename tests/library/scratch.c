/* Files for tests that need some. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support.h"

static char folder[] = "/tmp/voxmarch-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void enter_scratch_folder(void) {
    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    atexit(remove_folder);
}

void write_lumps(const char *path) {
    write_volume(path, LUMPS_FILE_FLAGS, lumps, 4000, 0);
}
