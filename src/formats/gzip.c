#include "formats/gzip.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/numbers.h"
#include "base/report.h"

bool gzip_detect(const input_file *file) {
    uint8_t magic[3];
    return file->size >= 18 && input_read(file, 0, magic, sizeof magic, NULL) == VXM_OK &&
           magic[0] == 0x1f && magic[1] == 0x8b && magic[2] == Z_DEFLATED;
}

uint64_t gzip_declared_size(const input_file *file) {
    uint8_t tail[4] = {0};
    input_read(file, file->size - sizeof tail, tail, sizeof tail, NULL);
    return tail[0] | (uint64_t)tail[1] << 8 | (uint64_t)tail[2] << 16 | (uint64_t)tail[3] << 24;
}

/* libdeflate is far quicker than zlib, but holds the whole file in memory and reports no progress.
 * So it gets the small files, and whatever it rejects goes to zlib for a diagnosis. */
static bool inflate_at_once(const input_file *file, buffer *target) {
    if (file->size > 32 << 20 || target->size > 512 << 20)
        return false;
    void *packed = malloc(file->size);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    size_t used = 0;
    const bool done =
        packed && decompressor && input_read(file, 0, packed, file->size, NULL) == VXM_OK &&
        libdeflate_gzip_decompress_ex(decompressor, packed, file->size, target->bytes, target->size,
                                      &used, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    free(packed);
    return done && used == file->size;
}

static vxm_status inflate_in_pieces(z_stream *stream, const input_file *file, uint64_t skip,
                                    buffer *target, uint64_t *length, vxm_report *report) {
    uint8_t packed[1 << 16], dropped[1 << 14];
    const uint64_t end = skip + target->size;
    int result = Z_OK;
    for (uint64_t position = 0; *length <= end;) {
        if (stream->avail_in == 0 && position < file->size) {
            TRY(report_progress(report, "decompressing", (double)*length / (double)end));
            stream->next_in = packed;
            stream->avail_in = (uInt)min_size(sizeof packed, file->size - position);
            TRY(input_read(file, position, packed, stream->avail_in, report));
            position += stream->avail_in;
        }
        if (result == Z_STREAM_END && (stream->avail_in == 0 || *stream->next_in == 0))
            break; /* the end, or padding after it */
        if (result == Z_STREAM_END)
            inflateReset(stream);
        const bool kept = *length >= skip && *length < end;
        const size_t room = kept ? min_size(end - *length, 1 << 30)
                                 : min_size(sizeof dropped, *length < skip ? skip - *length : 1);
        stream->next_out = kept ? target->bytes + (*length - skip) : dropped;
        stream->avail_out = (uInt)room;
        result = inflate(stream, Z_NO_FLUSH);
        *length += room - stream->avail_out;
        if (result == Z_MEM_ERROR)
            return FAIL_OUT_OF_MEMORY(report);
        if (result != Z_OK && result != Z_STREAM_END)
            return FAIL(report, VXM_ERROR_FORMAT, "its gzip data is %s; copy the file again",
                        result == Z_BUF_ERROR ? "cut short" : "corrupt");
    }
    return VXM_OK;
}

vxm_status gzip_read(const input_file *file, uint64_t skip, buffer *target, uint64_t *length,
                     vxm_report *report) {
    TRY(report_progress(report, "decompressing", 0));
    *length = skip == 0 && inflate_at_once(file, target) ? target->size : 0;
    if (*length > 0)
        return VXM_OK;
    z_stream stream = {0};
    if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK)
        return FAIL_OUT_OF_MEMORY(report);
    const vxm_status status = inflate_in_pieces(&stream, file, skip, target, length, report);
    inflateEnd(&stream);
    return status;
}
