/* The pages of a TIFF file, and their pixels. Any number of threads may share the library. */
#pragma once

#include <stdlib.h>

#include "base/buffer.h"
#include "base/input.h"
#include "formats/common/page_shape.h"

typedef struct tiff_library tiff_library;

/* Loads libtiff, which other formats thus neither need nor wait for. */
vxm_status tiff_library_load(tiff_library **library, vxm_report *report);
void tiff_library_free(tiff_library *library);

typedef struct {
    uint64_t directory; /* its offset in the file */
    page_shape shape;
    bool is_extra;  /* a thumbnail or a mask */
    size_t scratch; /* the memory that decoding it takes */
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
    uint64_t plain_offset; /* of its pixels, if they are whole bytes in one run; else 0 */
} tiff_index;

/* Lists the pages, and checks that the file holds their data. The caller frees the index, even
 * after a failure. */
vxm_status tiff_index_read(const tiff_library *library, const char *path, tiff_index *index,
                           vxm_report *report);

static inline void tiff_index_free(tiff_index *index) {
    free(index->pages);
    free(index->description);
    *index = (tiff_index){0};
}

/* Decodes one sample of each pixel, in this machine's byte order. It grows `scratch` as needed. */
vxm_status tiff_page_read(const tiff_library *library, const char *path, const tiff_page *page,
                          int sample, buffer *scratch, uint8_t *values, vxm_report *report);
