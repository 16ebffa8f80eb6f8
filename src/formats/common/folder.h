/* The files in a folder, in natural order. */
#pragma once

#include "voxmarch.h"

enum { MAX_FOLDER_ENTRIES = 250000 };

typedef struct {
    char **paths;
    size_t count;
    size_t name_start; /* where, in each path, the part inside the folder starts */
} file_list;

/* Lists the regular files, down to `depth` levels of subfolders. It leaves out hidden names, and
 * follows links to files but not to folders. The caller frees the list, even after a failure. */
vxm_status folder_list(const char *folder, int depth, file_list *files, vxm_report *report);
void file_list_free(file_list *files);

static inline const char *file_list_name(const file_list *files, size_t index) {
    return files->paths[index] + files->name_start;
}

bool is_folder(const char *path);

/* Whether the name ends as those of TIFF and PNG files do. */
bool is_image_name(const char *name);

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline int lower_case(char character) {
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : (unsigned char)character;
}

#define DIGITS "0123456789"
