/* Lists of files, and that of a folder's files in natural order. */
#pragma once

#include "voxmarch.h"

enum { MAX_FOLDER_ENTRIES = 250000, MAX_FOLDER_DEPTH = 16 };

typedef struct file_list {
    char **paths;
    size_t count;
    size_t name_start; /* where, in each path, the part inside the folder starts */
} file_list;

/* Lists the regular files, down to `depth` levels of subfolders. It leaves out hidden names, and
 * follows links to files but not to folders. The caller frees the list, even after a failure. */
vxm_status folder_list(const char *folder, int depth, file_list *files, vxm_report *report);

vxm_status file_list_add(file_list *files, const char *path, vxm_report *report);
void file_list_free(file_list *files);

static inline const char *file_list_name(const file_list *files, size_t index) {
    return files->paths[index] + files->name_start;
}
