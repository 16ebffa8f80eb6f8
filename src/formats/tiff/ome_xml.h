/* The few elements of OME-XML that place planes, read with expat. */
#pragma once

#include "formats/tiff/layout.h"

/* A TiffData element: planes on consecutive pages. */
typedef struct {
    int64_t first[PLANE_AXES];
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
