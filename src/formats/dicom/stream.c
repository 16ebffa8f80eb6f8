#include "formats/dicom/stream.h"

#include <inttypes.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"

vxm_status stream_open(dicom_stream *stream, const char *path, vxm_report *report) {
    stream->position = stream->next = stream->end = 0;
    stream->inflating = false;
    return input_open(&stream->file, path, report);
}

void stream_close(dicom_stream *stream) {
    if (stream->inflating)
        inflateEnd(&stream->inflater);
    stream->inflating = false;
    input_close(&stream->file);
}

vxm_status stream_begin_inflating(dicom_stream *stream, vxm_report *report) {
    stream->inflater = (z_stream){0};
    if (inflateInit2(&stream->inflater, -MAX_WBITS) != Z_OK)
        return FAIL_OUT_OF_MEMORY(report);
    stream->inflating = true;
    stream->packed_position = stream->position;
    stream->next = stream->end = 0;
    return VXM_OK;
}

static vxm_status inflate_into_window(dicom_stream *stream, vxm_report *report) {
    z_stream *inflater = &stream->inflater;
    inflater->next_out = stream->window + stream->end;
    inflater->avail_out = (uInt)(STREAM_WINDOW - stream->end);
    for (int result = Z_OK; result == Z_OK && inflater->avail_out > 0;) {
        if (inflater->avail_in == 0) {
            const size_t size =
                min_size(STREAM_WINDOW, stream->file.size - stream->packed_position);
            TRY(input_read(&stream->file, stream->packed_position, stream->packed, size, report));
            stream->packed_position += size;
            inflater->next_in = stream->packed;
            inflater->avail_in = (uInt)size;
        }
        result = inflate(inflater, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "its deflated data is cut short or corrupt; copy or export it again");
    }
    stream->end = STREAM_WINDOW - inflater->avail_out;
    return VXM_OK;
}

static vxm_status refill(dicom_stream *stream, vxm_report *report) {
    stream->end -= stream->next;
    memmove(stream->window, stream->window + stream->next, stream->end);
    stream->next = 0;
    if (stream->inflating)
        return inflate_into_window(stream, report);
    const uint64_t offset = stream->position + stream->end;
    const size_t size = min_size(STREAM_WINDOW - stream->end, stream->file.size - offset);
    TRY(input_read(&stream->file, offset, stream->window + stream->end, size, report));
    stream->end += size;
    return VXM_OK;
}

vxm_status stream_peek(dicom_stream *stream, size_t size, const uint8_t **bytes,
                       vxm_report *report) {
    if (stream->end - stream->next < size)
        TRY(refill(stream, report));
    *bytes = stream->end - stream->next >= size ? stream->window + stream->next : NULL;
    return VXM_OK;
}

static vxm_status fail_cut_short(uint64_t size, uint64_t needed, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT,
                "the file is cut short or corrupt: it has %" PRIu64 " bytes, but needs at least "
                "%" PRIu64 "; copy or export it again",
                size, needed);
}

/* Reads into `bytes`, or skips if that is NULL. */
static vxm_status advance(dicom_stream *stream, uint8_t *bytes, uint64_t size, vxm_report *report) {
    const uint64_t target = stream->position + size;
    if (!stream->inflating && target > stream->file.size)
        return fail_cut_short(stream->file.size, target, report);
    if (!stream->inflating && size > stream->end - stream->next + (bytes ? STREAM_WINDOW : 0)) {
        stream->next = stream->end = 0;
        stream->position = target;
        return bytes ? input_read(&stream->file, target - size, bytes, size, report) : VXM_OK;
    }
    while (stream->position < target) {
        if (stream->next == stream->end)
            TRY(refill(stream, report));
        const size_t piece = min_size(stream->end - stream->next, target - stream->position);
        if (piece == 0)
            return fail_cut_short(stream->position, target, report);
        if (bytes)
            bytes = mempcpy(bytes, stream->window + stream->next, piece);
        stream->next += piece;
        stream->position += piece;
    }
    return VXM_OK;
}

vxm_status stream_read(dicom_stream *stream, void *bytes, size_t size, vxm_report *report) {
    return advance(stream, bytes, size, report);
}

vxm_status stream_skip(dicom_stream *stream, uint64_t size, vxm_report *report) {
    return advance(stream, NULL, size, report);
}
