/* Where an array's numbers are, and how they are encoded. */
#pragma once

#include "formats/common/element.h"
#include "formats/common/folder.h"
#include "formats/data/layers.h"
#include "formats/format.h"

typedef enum {
    ENCODING_RAW,
    ENCODING_DEFLATE,
    ENCODING_BZIP2,
    ENCODING_HEX,
    ENCODING_TEXT,
    ENCODING_BITS,
} data_encoding;

/* What to make of bytes after the array. */
typedef enum { SURPLUS_NOTED, SURPLUS_REFUSED, SURPLUS_EXPECTED } surplus_rule;

enum { SKIP_TO_LAST_BYTES = -1 };

/* The fields come in the order in which they apply to each file. */
typedef struct {
    file_list files; /* equal parts of the array; with none, it is in the request's own file */
    bool unwrap;     /* the whole file may be compressed, whatever its header says */
    uint64_t start;
    int64_t lines_to_skip;
    data_encoding encoding;
    text_dialect dialect;
    /* Optional: a format's own layers, which are to give `size` bytes. */
    vxm_status (*add_layers)(stream **top, const void *context, uint64_t size);
    const void *context;
    int64_t bytes_to_skip; /* or SKIP_TO_LAST_BYTES */
    surplus_rule surplus;
} data_source;

/* The numbers that a source holds. */
typedef struct {
    element_type element;
    vxm_endian endian;
    uint64_t count;
} data_contents;

/* Opens a stream of exactly those numbers, as element_voxel_type(), once it is plain that the files
 * can hold them. Sets the volume's sources and byte order. The caller closes `*top` either way. */
vxm_status source_open(const read_request *request, const data_source *source,
                       data_contents contents, stored_volume *stored, stream **top);
