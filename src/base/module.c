#include "base/module.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/report.h"

/* The folder of the program or the shared library that holds this code; empty if unknown. dladdr
 * would give a program's name as it was typed. */
static void find_own_folder(char folder[PATH_MAX]) {
    const uintptr_t here = (uintptr_t)find_own_folder;
    text_builder text = text_begin(folder, PATH_MAX);
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    char line[PATH_MAX + 128];
    while (text.length == 0 && fgets(line, sizeof line, maps)) {
        char *rest;
        const uintmax_t start = strtoumax(line, &rest, 16);
        const char *path = strchr(line, '/');
        if (path && start <= here && here < strtoumax(rest + 1, NULL, 16))
            text_append(&text, "%.*s", folder_length(path), path);
    }
    fclose(maps);
}

vxm_status module_find_file(const char *file_name, const char *format, char path[PATH_MAX],
                            vxm_report *report) {
    static const char *const places[] = {".", MODULES_FROM_PROGRAMS, MODULES_FROM_LIBRARIES,
                                         MODULES_INSTALLED};
    char own[PATH_MAX];
    find_own_folder(own);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        text_builder text = text_begin(path, PATH_MAX);
        text_append(&text, "%s%s/%s", places[i][0] == '/' ? "" : own, places[i], file_name);
        if (path[0] == '/' && access(path, F_OK) == 0)
            return VXM_OK;
    }
    return FAIL(report, VXM_ERROR_UNAVAILABLE,
                "%s needs %s, which is neither in %s nor in " MODULES_INSTALLED
                "; build or install voxmarch again",
                format, file_name, own);
}

vxm_status module_load(const char *name, const char *format, const char *package,
                       const void **functions, vxm_report *report) {
    char file_name[64], path[PATH_MAX];
    snprintf(file_name, sizeof file_name, "voxmarch-%s-" VOXMARCH_VERSION ".so", name);
    if (!strstr(MODULES_BUILT, file_name))
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    "this build cannot read %s; install the package %s and build voxmarch again",
                    format, package);
    TRY(module_find_file(file_name, format, path, report));
    void *module = dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    *functions = module ? dlsym(module, "voxmarch_module") : NULL;
    if (!*functions)
        report_message(report, "%s needs %s, which does not load (%s); install the package %s",
                       format, file_name, dlerror(), package);
    if (module)
        dlclose(module);
    return *functions ? VXM_OK : VXM_ERROR_UNAVAILABLE;
}
