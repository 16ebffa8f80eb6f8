/* The binary data of VTK's XML files: a header of sizes, then bytes or compressed blocks. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#ifdef VOXMARCH_LZ4
#include <lz4.h>
#endif
#ifdef VOXMARCH_LZMA
#include <lzma.h>
#endif

#include "base/numbers.h"
#include "base/pool.h"
#include "formats/data/stream.h"
#include "formats/format.h"

enum { BATCH_BYTES = 8 << 20, LARGEST_BLOCK = 1 << 30, MAX_BLOCKS = 1 << 24 };

/* Fails with VXM_ERROR_FORMAT or VXM_ERROR_MEMORY, and no message. */
typedef vxm_status block_decoder(const uint8_t *packed, size_t packed_size, uint8_t *bytes,
                                 size_t size);

#ifdef VOXMARCH_LZ4
static vxm_status decode_lz4(const uint8_t *packed, size_t packed_size, uint8_t *bytes,
                             size_t size) {
    const int made =
        LZ4_decompress_safe((const char *)packed, (char *)bytes, (int)packed_size, (int)size);
    return made == (int)size ? VXM_OK : VXM_ERROR_FORMAT;
}
#else
#define decode_lz4 NULL
#endif

#ifdef VOXMARCH_LZMA
static vxm_status decode_lzma(const uint8_t *packed, size_t packed_size, uint8_t *bytes,
                              size_t size) {
    uint64_t memory_limit = 128 << 20;
    size_t used = 0, made = 0;
    const lzma_ret result = lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed, &used,
                                                      packed_size, bytes, &made, size);
    if (result == LZMA_MEM_ERROR)
        return VXM_ERROR_MEMORY;
    return result == LZMA_OK && made == size ? VXM_OK : VXM_ERROR_FORMAT;
}
#else
#define decode_lzma NULL
#endif

static const struct {
    block_decoder *decode;
    const char *name, *package;
    double best_ratio;
} CODECS[] = {
    [VTK_ZLIB] = {inflate_block, "zlib data", "", DEFLATE_BEST_RATIO},
    [VTK_LZ4] = {decode_lz4, "LZ4 data", "liblz4-dev", 256},
    [VTK_LZMA] = {decode_lzma, "LZMA data", "liblzma-dev", 8192},
};

/* Blocks are decoded a batch at a time, on every core. */
typedef struct {
    stream base;
    vtk_compressor compressor;
    uint64_t size, block_size;
    size_t count;
    uint64_t *starts;        /* of each compressed block, and of the end */
    size_t first, end_block; /* the batch */
    buffer packed, batch;
    _Atomic vxm_status failure; /* of any block */
} block_reader;

static uint64_t block_start(const block_reader *layer, size_t block) {
    return min_size(block * layer->block_size, layer->size);
}

static void decode_block(void *context, size_t index) {
    block_reader *layer = context;
    const size_t block = layer->first + index;
    const uint64_t *starts = layer->starts;
    const vxm_status status = CODECS[layer->compressor].decode(
        layer->packed.bytes + (starts[block] - starts[layer->first]),
        starts[block + 1] - starts[block], layer->batch.bytes + index * layer->block_size,
        block_start(layer, block + 1) - block_start(layer, block));
    if (status != VXM_OK)
        layer->failure = status;
}

static vxm_status decode_batch(block_reader *layer) {
    vxm_report *report = layer->base.report;
    const size_t per_batch = divide_up(BATCH_BYTES, layer->block_size);
    layer->first = layer->end_block;
    layer->end_block = min_size(layer->count, layer->first + per_batch);
    const size_t packed_size = layer->starts[layer->end_block] - layer->starts[layer->first];
    const size_t blocks = layer->end_block - layer->first;
    TRY(buffer_reserve(&layer->packed, packed_size, "the compressed voxels", report));
    TRY(buffer_reserve(&layer->batch, blocks * layer->block_size, "the voxels", report));
    if (stream_read(layer->base.source, layer->packed.bytes, packed_size) < packed_size)
        return stream_fail_short(layer->base.source, "its compressed data");
    pool_run(blocks, decode_block, layer, "", NULL);
    if (layer->failure == VXM_ERROR_MEMORY)
        return FAIL_OUT_OF_MEMORY(report);
    if (layer->failure != VXM_OK)
        return FAIL(report, VXM_ERROR_FORMAT, "its %s is corrupt; copy the file again",
                    CODECS[layer->compressor].name);
    return VXM_OK;
}

static size_t fill_from_blocks(stream *in, uint8_t *bytes, size_t size) {
    block_reader *layer = (block_reader *)in;
    if (in->position >= block_start(layer, layer->end_block))
        in->status = decode_batch(layer);
    if (in->status != VXM_OK)
        return 0;
    size = min_size(size, block_start(layer, layer->end_block) - in->position);
    memcpy(bytes, layer->batch.bytes + (in->position - block_start(layer, layer->first)), size);
    return size;
}

/* Blocks that lie wholly in the way are not decoded. */
static void seek_in_blocks(stream *in, uint64_t size) {
    block_reader *layer = (block_reader *)in;
    const size_t block = (in->position + size) / layer->block_size;
    if (block > layer->end_block) {
        stream_skip(in->source, layer->starts[block] - layer->starts[layer->end_block]);
        layer->first = layer->end_block = block;
    }
}

static void release_blocks(stream *in) {
    block_reader *layer = (block_reader *)in;
    buffer_free(&layer->packed);
    buffer_free(&layer->batch);
    free(layer->starts);
}

static vxm_status read_word(stream *in, const vtk_packing *packing, uint64_t *word) {
    uint8_t bytes[8];
    const size_t size = stream_read(in, bytes, packing->word_size);
    *word = unsigned_at(bytes, size, packing->endian);
    return size == packing->word_size ? VXM_OK : stream_fail_short(in, "its data");
}

static vxm_status fail_size(double declared, uint64_t size, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT,
                "its array has %.0f bytes, but its extent and type call for %" PRIu64
                "; save the file again",
                declared, size);
}

static vxm_status read_block_sizes(block_reader *layer, const vtk_packing *packing) {
    stream *in = layer->base.source;
    if (layer->count > MAX_BLOCKS || layer->count > stream_most_left(in) / packing->word_size)
        return stream_fail_short(in, "its list of blocks");
    layer->starts = calloc(layer->count + 1, sizeof *layer->starts);
    if (!layer->starts)
        return FAIL_OUT_OF_MEMORY(in->report);
    for (size_t block = 0; block < layer->count; block++) {
        uint64_t packed;
        TRY(read_word(in, packing, &packed));
        if (packed > layer->block_size + layer->block_size / 8 + 1024)
            return FAIL(in->report, VXM_ERROR_FORMAT,
                        "its list of blocks is corrupt; copy the file again");
        layer->starts[block + 1] = layer->starts[block] + packed;
    }
    const uint64_t total = layer->starts[layer->count];
    if (total > stream_most_left(in) ||
        (double)total * CODECS[layer->compressor].best_ratio < (double)layer->size)
        return stream_fail_short(in, "its compressed data");
    return VXM_OK;
}

static vxm_status layer_blocks(stream **top, const vtk_packing *packing, uint64_t size) {
    static const stream_kind kind = {fill_from_blocks, release_blocks, seek_in_blocks};
    stream *in = *top;
    uint64_t count, block_size, last_size;
    TRY(read_word(in, packing, &count));
    TRY(read_word(in, packing, &block_size));
    TRY(read_word(in, packing, &last_size));
    const double declared =
        ((double)count - 1) * (double)block_size + (double)(last_size ? last_size : block_size);
    if (declared != (double)size || last_size > block_size)
        return fail_size(declared, size, in->report);
    block_size = min_size(block_size, size);
    if (count == 1 && size > BATCH_BYTES && packing->compressor == VTK_ZLIB) {
        TRY(read_word(in, packing, &last_size)); /* one huge block is better streamed */
        stream_limit(in, last_size);
        return layer_inflate(top);
    }
    if (block_size > LARGEST_BLOCK)
        return FAIL(in->report, VXM_ERROR_FORMAT,
                    "its blocks are past the limit of 1 GiB; save it with smaller ones");
    TRY(stream_push(top, &kind, sizeof(block_reader), 0));
    block_reader *layer = (block_reader *)*top;
    layer->base.end = layer->size = size;
    layer->compressor = packing->compressor;
    layer->block_size = block_size;
    layer->count = count;
    TRY(read_block_sizes(layer, packing));
    return VXM_OK;
}

vxm_status layer_vtk_xml(stream **top, const vtk_packing *packing, uint64_t size) {
    if (packing->base64)
        TRY(layer_base64(top));
    if (packing->compressor != VTK_UNCOMPRESSED && !CODECS[packing->compressor].decode)
        return fail_without_library(CODECS[packing->compressor].name,
                                    CODECS[packing->compressor].package, (*top)->report);
    if (packing->compressor != VTK_UNCOMPRESSED)
        return layer_blocks(top, packing, size);
    uint64_t declared;
    TRY(read_word(*top, packing, &declared));
    if (declared != (packing->word_size == 4 ? (uint32_t)size : size))
        return fail_size((double)declared, size, (*top)->report);
    stream_limit(*top, size);
    return VXM_OK;
}
