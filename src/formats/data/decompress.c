/* The layers for deflate and bzip2. */
#include <libdeflate.h>
#include <string.h>
#include <zlib.h>
#ifdef VOXMARCH_BZIP2
#include <bzlib.h>
#endif

#include "base/numbers.h"
#include "formats/common/optional.h"
#include "formats/data/layers.h"

enum { LONGEST_FILL = 1 << 30 };

static bool starts_gzip(const uint8_t *bytes, size_t size) {
    return size >= 3 && bytes[0] == 0x1f && bytes[1] == 0x8b && bytes[2] == Z_DEFLATED;
}

static size_t fail_to_decompress(stream *in, const char *codec, bool cut_short) {
    in->status = in->source->status;
    return STREAM_FAIL(in, VXM_ERROR_FORMAT, "its %s data is %s; copy the file again", codec,
                       cut_short ? "cut short" : "corrupt");
}

static size_t fail_for_memory(stream *in) {
    in->status = FAIL_OUT_OF_MEMORY(in->report);
    return 0;
}

typedef struct {
    stream base;
    z_stream zlib;
    uint64_t start; /* in the source */
    int first_byte; /* of every member; anything else after one is padding */
    bool between_members, finished;
} inflater;

static size_t fill_inflated(stream *in, uint8_t *bytes, size_t size) {
    inflater *layer = (inflater *)in;
    z_stream *zlib = &layer->zlib;
    zlib->next_out = bytes;
    zlib->avail_out = (uInt)min_size(size, LONGEST_FILL);
    while (zlib->next_out == bytes && !layer->finished) {
        if (layer->between_members && stream_peek(in->source) != layer->first_byte)
            break;
        if (layer->between_members)
            inflateReset(zlib);
        const size_t available = stream_buffer(in->source);
        zlib->next_in = in->source->window + in->source->next;
        zlib->avail_in = (uInt)available;
        const int result = inflate(zlib, Z_NO_FLUSH);
        stream_consume(in->source, available - zlib->avail_in);
        layer->between_members = result == Z_STREAM_END;
        if (result == Z_MEM_ERROR)
            return fail_for_memory(in);
        if (result != Z_OK && result != Z_STREAM_END)
            return fail_to_decompress(in, layer->first_byte == 0x1f ? "gzip" : "zlib",
                                      result == Z_BUF_ERROR);
    }
    return (size_t)(zlib->next_out - bytes);
}

static bool inflate_whole(const buffer *packed, buffer *target) {
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return false;
    size_t used = 0;
    const enum libdeflate_result result =
        (starts_gzip(packed->bytes, packed->size) ? libdeflate_gzip_decompress_ex
                                                  : libdeflate_zlib_decompress_ex)(
            decompressor, packed->bytes, packed->size, target->bytes, target->size, &used, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS && used == packed->size;
}

/* libdeflate is far quicker than zlib, but needs all of its input in memory and reports no
 * progress. So it gets what is small enough, and whatever it rejects goes to zlib. */
static bool take_inflated(stream *in, size_t size, take_terms terms, buffer *block) {
    inflater *layer = (inflater *)in;
    const input_file *file = stream_file(in->source);
    const uint64_t packed_size = in->source->end - layer->start, lead = in->position;
    if (!file || packed_size > (32 << 20) + size / 5 || size > 512 << 20 || lead > 1 << 20 ||
        lead % terms.alignment != 0 || (double)(packed_size + size) > terms.memory)
        return false;
    buffer packed = {0};
    layer->finished = buffer_allocate(&packed, packed_size, "the file", NULL) == VXM_OK &&
                      input_read(file, layer->start, packed.bytes, packed_size, NULL) == VXM_OK &&
                      buffer_allocate(block, lead + size, "the voxels", NULL) == VXM_OK &&
                      inflate_whole(&packed, block);
    buffer_free(&packed);
    if (layer->finished) {
        block->bytes += lead;
        block->size = size;
    }
    return layer->finished;
}

static void release_inflater(stream *in) {
    inflateEnd(&((inflater *)in)->zlib);
}

vxm_status layer_inflate(stream **top) {
    static const stream_kind kind = {fill_inflated, take_inflated, release_inflater, NULL};
    TRY(stream_push(top, &kind, sizeof(inflater), DEFLATE_BEST_RATIO));
    inflater *layer = (inflater *)*top;
    layer->start = layer->base.source->position;
    layer->first_byte = stream_peek(layer->base.source);
    const int either_header = 32;
    if (inflateInit2(&layer->zlib, MAX_WBITS + either_header) != Z_OK)
        return FAIL_OUT_OF_MEMORY(layer->base.report);
    return VXM_OK;
}

#ifdef VOXMARCH_BZIP2

typedef struct {
    stream base;
    bz_stream bzip;
    bool in_member, began;
} bunzipper;

static void end_member(stream *in) {
    bunzipper *layer = (bunzipper *)in;
    if (layer->in_member)
        BZ2_bzDecompressEnd(&layer->bzip);
    layer->in_member = false;
}

static size_t fill_bunzipped(stream *in, uint8_t *bytes, size_t size) {
    bunzipper *layer = (bunzipper *)in;
    bz_stream *bzip = &layer->bzip;
    size = min_size(size, LONGEST_FILL);
    size_t count = 0;
    while (count == 0 && (layer->in_member || !layer->began || stream_peek(in->source) == 'B')) {
        if (!layer->in_member && BZ2_bzDecompressInit(bzip, 0, 0) != BZ_OK)
            return fail_for_memory(in);
        layer->in_member = layer->began = true;
        const size_t available = stream_buffer(in->source);
        bzip->next_in = (char *)in->source->window + in->source->next;
        bzip->avail_in = (unsigned)available;
        bzip->next_out = (char *)bytes;
        bzip->avail_out = (unsigned)size;
        const int result = BZ2_bzDecompress(bzip);
        stream_consume(in->source, available - bzip->avail_in);
        count = size - bzip->avail_out;
        if (result == BZ_MEM_ERROR)
            return fail_for_memory(in);
        if (result == BZ_STREAM_END)
            end_member(in);
        else if (result != BZ_OK || available + count == 0)
            return fail_to_decompress(in, "bzip2", result == BZ_OK);
    }
    return count;
}

vxm_status layer_bunzip(stream **top) {
    static const stream_kind kind = {.fill = fill_bunzipped, .release = end_member};
    const double best_ratio = 2e6; /* 46 MB of one value make a block of about 30 bytes */
    return stream_push(top, &kind, sizeof(bunzipper), best_ratio);
}

#else

vxm_status layer_bunzip(stream **top) {
    return fail_without_library("bzip2 data", "libbz2-dev", (*top)->report);
}

#endif

vxm_status layer_unwrap(stream **top) {
    const size_t size = stream_buffer(*top);
    const uint8_t *bytes = (*top)->window + (*top)->next;
    if (starts_gzip(bytes, size))
        return layer_inflate(top);
    if (size >= 10 && memcmp(bytes, "BZh", 3) == 0 && memcmp(bytes + 4, "1AY&SY", 6) == 0)
        return layer_bunzip(top);
    return (*top)->status;
}
