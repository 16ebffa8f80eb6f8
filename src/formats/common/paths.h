/* Paths, and the search for a file that belongs with another. */
#pragma once

#include <dirent.h>
#include <limits.h>

#include "base/paths.h"
#include "voxmarch.h"

/* Whether the name ends as those of TIFF and PNG files do. */
bool is_image_name(const char *name);

/* Whether it ends in ".gz" or ".bz2". */
bool is_compressed_name(const char *name);

/* Whether a path has one of `endings`, as in ".nii|.hdr", perhaps before ".gz" or ".bz2". */
bool path_has_ending(const char *path, const char *endings);

/* The path of `name` from the folder of `path`. False if it is too long. */
bool path_beside(const char *path, const char *name, char joined[PATH_MAX]);

/* Opens the folder of `path`, or gives NULL. Only a lack of memory is a failure. */
vxm_status open_folder_of(const char *path, DIR **folder, vxm_report *report);

/* These two take a name in any letter case, and leave `found` empty if there is no such file. */
vxm_status find_beside(const char *path, const char *name, char found[PATH_MAX],
                       vxm_report *report);

/* Finds the file that differs from `path` in its ending alone, and perhaps is compressed. */
vxm_status find_with_ending(const char *path, const char *ending, char found[PATH_MAX],
                            vxm_report *report);
