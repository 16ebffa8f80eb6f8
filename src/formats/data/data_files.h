/* Files that belong together: a header, and the data that it names. */
#pragma once

#include <limits.h>

#include "formats/data/source.h"

/* Whether a path has one of `endings`, as in ".nii|.hdr", perhaps before ".gz" or ".bz2". */
bool path_has_ending(const char *path, const char *endings);

/* Finds the file that differs from `path` in its ending alone, in any letter case, and perhaps
 * with ".gz" after it. */
bool find_with_ending(const char *path, const char *ending, char found[PATH_MAX]);

/* Finds the header that describes a data file. With `any_name`, every header in its folder is
 * asked. */
bool find_sidecar(const char *path, bool any_name, char found[PATH_MAX]);

/* Adds a file as the request's header names it, perhaps on another machine. */
vxm_status add_data_file(const read_request *request, const char *name, path_list *files);

/* Adds the `count` files of a pattern such as "slice%03d" and the numbers `first`, `first + step`
 * and so on. */
vxm_status add_numbered_files(const read_request *request, const char *pattern, int64_t first,
                              int64_t step, int64_t count, path_list *files);

/* Adds a file for each remaining line of `in`. */
vxm_status add_listed_files(const read_request *request, stream *in, path_list *files);

/* Cuts up to `most` whole numbers off the end of `text`, and returns how many there were. */
int cut_last_integers(char *text, int most, int64_t *integers);

vxm_status check_file_count(double named, double needed, vxm_report *report);
