#include "cli/start_viewer.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/terminal.h"

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

/* It lies beside this program, wherever that is installed or linked from. */
static bool find_viewer(char path[PATH_MAX]) {
    static const char name[] = "voxmarch-viewer";
    const ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof name);
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    if (slash)
        memcpy(slash + 1, name, sizeof name);
    return slash && access(path, F_OK) == 0;
}

vxm_status start_viewer(char **words, vxm_report *report) {
    if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY"))
        return fail(report, VXM_ERROR_UNAVAILABLE,
                    "there is no display to open a window on; render with -o OUT.png instead");
    char path[PATH_MAX];
    if (!find_viewer(path))
        return fail(report, VXM_ERROR_UNAVAILABLE,
                    "this build has no viewer, which needs GLFW, GLEW and Dear ImGui; render with "
                    "-o OUT.png instead");
    execv(path, words);
    return fail(report, VXM_ERROR_UNAVAILABLE,
                "cannot start %s: %s; render with -o OUT.png instead", path, strerror(errno));
}
