/* What a file format provides. formats.c lists the formats. */
#pragma once

#include "volume/stored.h"

typedef struct {
    const char *path;
    const vxm_read_options *options;
    vxm_report *report;
} read_request;

typedef struct {
    const char *name;
    bool (*recognises)(const char *path);
    /* Fills `stored`, which starts as stored_begin(name) and is freed by the caller. Messages
     * leave out the request's path, which the caller adds. */
    vxm_status (*read)(const read_request *request, stored_volume *stored);
} volume_format;

extern const volume_format RAW_FORMAT;
