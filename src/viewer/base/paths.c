#include "viewer/base/paths.h"

#include <strings.h>
#include <sys/stat.h>

#include "viewer/base/support.h"

bool has_ending(const char *path, const char *ending) {
    const size_t length = strlen(path), tail = strlen(ending);
    return length >= tail && strcasecmp(path + length - tail, ending) == 0;
}

bool file_exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

const char *name_in(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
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
