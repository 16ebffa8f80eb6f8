/* The binary data of VTK's XML files: a header of sizes, then bytes or compressed blocks. */
#pragma once

#include "formats/data/stream.h"

typedef enum { VTK_UNCOMPRESSED, VTK_ZLIB, VTK_LZ4, VTK_LZMA } vtk_compressor;

typedef struct {
    bool base64;
    size_t word_size; /* of the numbers in the header */
    vxm_endian endian;
    vtk_compressor compressor;
} vtk_packing;

/* A data_source's add_layers, with a vtk_packing for its context. */
vxm_status vtk_add_layers(stream **top, const void *context, uint64_t size);
