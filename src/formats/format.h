/* What a file format provides. detect.c lists the formats. */
#pragma once

#include "volume/stored.h"

typedef struct {
    const char *path;
    const vxm_read_options *options;
    vxm_report *report;
} read_request;

struct file_list;
struct stream;

/* What is known of an input before its format is. */
typedef struct {
    const char *path;
    const struct file_list *folder; /* its files and those of its subfolders; NULL for a file */
    uint8_t head[1024];             /* a file's first bytes, decompressed, then zeros */
    uint8_t terminator;             /* makes text of `head` */
    size_t head_size;
    bool compressed;
} format_probe;

typedef struct {
    const char *name;                                   /* as `voxmarch info` gives it */
    bool (*matches_content)(const format_probe *probe); /* either may be NULL */
    bool (*matches_name)(const format_probe *probe);
    const char *endings; /* such as ".nii|.hdr"; may be NULL */
    bool has_series;     /* so its reader heeds the option */
    /* Fills `stored`, which starts as stored_begin(name) and is freed by the caller. Messages
     * leave out the request's path, which the caller adds. */
    vxm_status (*read)(const read_request *request, stored_volume *stored);
    /* Instead of `read`, for a file that is read in order, and so may be compressed as a whole. */
    vxm_status (*read_stream)(const read_request *request, struct stream *in,
                              stored_volume *stored);
} volume_format;
