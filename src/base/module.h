/* Parts of voxmarch that lie in files of their own, so that the heavy libraries which they link
 * slow no start: modules, which cmake/modules.cmake builds, and helper programs. */
#pragma once

#include <limits.h>

#include "voxmarch.h"

/* Defines a module's one export: a struct of its functions. A module has its own copy of the
 * library code that it calls, so it must use none that keeps global state, such as the pool. */
#define MODULE_EXPORT(type) __attribute__((visibility("default"))) const type voxmarch_module

/* Gives that struct, which lasts as long as the process. For messages, `format` is what needs the
 * module, and `package` what it is built with. */
vxm_status module_load(const char *name, const char *format, const char *package,
                       const void **functions, vxm_report *report);

/* Finds the file of a module or a helper program: beside the program or the shared library that
 * holds this code, in libexec/voxmarch relative to that, or in the configured prefix. */
vxm_status module_find_file(const char *file_name, const char *format, char path[PATH_MAX],
                            vxm_report *report);
