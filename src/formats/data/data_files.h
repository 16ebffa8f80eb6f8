/* The data files that a text header names. */
#pragma once

#include "formats/data/source.h"

/* Adds a file as the request's header names it, perhaps on another machine. */
vxm_status add_data_file(const read_request *request, const char *name, file_list *files);

/* Adds the `count` files of a pattern such as "slice%03d" and the numbers `first`, `first + step`
 * and so on. */
vxm_status add_numbered_files(const read_request *request, const char *pattern, int64_t first,
                              int64_t step, int64_t count, file_list *files);

/* Whether a header gives "LIST" for a name, which may be NULL. */
bool is_file_list(const char *name);

/* Adds a file for each remaining line of `in`. */
vxm_status add_listed_files(const read_request *request, stream *in, file_list *files);

/* Cuts up to `most` whole numbers off the end of `text`, and returns how many there were. */
int cut_last_integers(char *text, int most, int64_t *integers);

vxm_status check_file_count(double named, double needed, vxm_report *report);
