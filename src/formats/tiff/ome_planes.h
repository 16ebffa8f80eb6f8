/* Finds the pages that hold the slices of one channel and frame of an OME image. */
#pragma once

#include "formats/tiff/ome.h"

typedef struct {
    tiff_page page;
    char *other_path; /* NULL if the page is in the file that was opened; freed by the caller */
} tiff_plane;

typedef struct {
    const tiff_library *library;
    const char *path;
    const tiff_index *index; /* of the file at `path` */
    const ome_image *image;
    const stack_layout *layout;
    int64_t channel, frame;
} plane_search;

/* Fills `planes`, which start zeroed, with one for each slice. Other files become sources. */
vxm_status ome_find_planes(const plane_search *search, tiff_plane *planes, stored_volume *stored,
                           vxm_report *report);
