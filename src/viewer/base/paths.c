#include "viewer/base/paths.h"

#include <sys/stat.h>

#include "viewer/base/support.h"

bool file_exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

void typed_path(const char *folder, const char *name, char *path, size_t size) {
    const char *home = strncmp(name, "~/", 2) == 0 ? getenv("HOME") : NULL;
    if (home)
        snprintf(path, size, "%s%s", home, name + 1);
    else if (folder && *name != '/')
        snprintf(path, size, "%s/%s", folder, name);
    else
        snprintf(path, size, "%s", name);
}
