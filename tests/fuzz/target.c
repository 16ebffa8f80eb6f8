#include "target.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/voxmarch-fuzz-XXXXXX";

void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        abort();
    }
}

static void remove_folder(void) {
    DIR *files = opendir(folder);
    for (const struct dirent *entry; files && (entry = readdir(files));)
        unlinkat(dirfd(files), entry->d_name, 0);
    if (files)
        closedir(files);
    rmdir(folder);
}

bool enter_own_folder(void) {
    static bool entered;
    if (entered)
        return false;
    require(mkdtemp(folder) && chdir(folder) == 0, "making a folder");
    atexit(remove_folder);
    entered = true;
    return true;
}

FILE *create_file(const char *name) {
    unlink(name);
    FILE *file = fopen(name, "wb");
    require(file, "opening a file to write");
    return file;
}

void write_file(const char *name, const uint8_t *bytes, size_t size, bool keep_slashes) {
    FILE *file = create_file(name);
    for (size_t i = 0; i < size; i++)
        putc_unlocked(!keep_slashes && (bytes[i] == '/' || bytes[i] == '\\') ? '_' : bytes[i],
                      file);
    require(fclose(file) == 0, "writing a file");
}
