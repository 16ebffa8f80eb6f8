/* The pages of a TIFF file, and their pixels: the module that links libtiff. Any number of threads
 * may call it. */
#pragma once

#include <stdlib.h>

#include "base/buffer.h"
#include "base/input.h"
#include "formats/samples.h"

typedef struct {
    uint64_t directory;    /* its offset in the file */
    uint64_t plain_offset; /* that of its pixels, if they are stored as they are read, in one run */
    size_t scratch;        /* the memory that decoding it takes */
    page_shape shape;
    bool planar;   /* each sample has a plane of its own */
    bool is_extra; /* a thumbnail or a mask */
} tiff_page;

typedef struct {
    file_identity identity;
    uint64_t file_size;
    vxm_endian endian;
    tiff_page *pages;
    size_t page_count;

    /* Of the first page. */
    char *description;
    double resolution[2]; /* pixels for each unit; 0 if unknown */
    int orientation;
} tiff_index;

static inline void tiff_index_free(tiff_index *index) {
    free(index->pages);
    free(index->description);
    *index = (tiff_index){0};
}

typedef struct {
    /* Lists the pages, and checks that the file holds their data. The caller frees the index, even
     * after a failure. */
    vxm_status (*read_index)(const char *path, tiff_index *index, vxm_report *report);

    /* Gives one sample of each pixel, in this machine's byte order. `scratch` grows as needed. */
    vxm_status (*decode_page)(const input_file *file, const tiff_page *page, int sample,
                              buffer *scratch, uint8_t *values, vxm_report *report);
} libtiff_module;
