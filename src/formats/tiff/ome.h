/* OME-TIFF: XML that says which page of which file holds each plane of each image. */
#pragma once

#include "formats/format.h"
#include "formats/tiff/layout.h"

/* A TiffData element: planes on consecutive pages. */
typedef struct {
    int64_t first[AXIS_COUNT];
    int64_t page, count; /* a count of -1 is every page */
    char *file_name;     /* NULL if none is given */
    bool in_own_file;    /* the one that holds the XML */
} ome_block;

typedef struct {
    char name[64];
    int64_t width, height;
    stack_layout layout; /* its channels count each sample of a page's pixels */
    ome_block *blocks;
    size_t block_count;
} ome_image;

typedef struct {
    ome_image *images;
    size_t image_count;
    char *companion; /* the name of the file that holds the XML instead, or NULL */
} ome_document;

bool is_ome(const char *description);

/* The caller frees the document, even after a failure. */
vxm_status ome_parse(const char *xml, ome_document *document, vxm_report *report);
void ome_free(ome_document *document);

/* The path of a file that the XML in `path` names; NULL if memory is short. The caller frees it. */
char *ome_path_beside(const char *path, const char *name);

/* Parses the description of the TIFF file at `path`, or the companion that it names. The result
 * has at least one image. The caller frees it, even after a failure. */
vxm_status ome_read(const tiff_library *library, const char *path, const tiff_index *index,
                    ome_document *document, stored_volume *stored, vxm_report *report);

/* Picks the image that the options ask for, or else the first that has planes in this file. */
vxm_status ome_choose_image(const read_request *request, const ome_document *document,
                            ome_image **image);
