/* Bare voxels, perhaps after a header of known length, and perhaps compressed with gzip. */
#include <inttypes.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/gzip.h"
#include "formats/raw_name.h"

typedef struct {
    input_file file;
    bool compressed;
    uint64_t offset;
} raw_file;

/* The usual type whose voxels would fill exactly `bytes`, if there is one. */
static vxm_type type_that_fills(const int dims[3], uint64_t bytes) {
    static const vxm_type usual[] = {VXM_UINT8, VXM_UINT16, VXM_FLOAT32, VXM_FLOAT64};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (voxel_count(dims) * vxm_type_size(usual[i]) == bytes)
            return usual[i];
    return VXM_TYPE_AUTO;
}

static vxm_status choose_shape(const read_request *request, const raw_file *raw,
                               stored_volume *stored) {
    const vxm_read_options *options = request->options;
    raw_shape shape = raw_shape_from_name(request->path);
    for (int axis = 0; axis < 3 && options->dims[0] > 0; axis++)
        shape.dims[axis] = options->dims[axis];
    const uint64_t length = raw->compressed ? gzip_declared_size(&raw->file) : raw->file.size;
    if (shape.dims[0] == 0 && shape.dims[1] == 0)
        return FAIL(request->report, VXM_ERROR_SHAPE,
                    "nothing says what shape its %" PRIu64 " bytes have; give --dims and --type, "
                    "or name it like scan_256x256x128_uint16.raw",
                    length);
    TRY(stored_set_shape(stored, shape.dims, options->type ? options->type : shape.type,
                         request->report));
    stored->swapped = endian_is_swapped(options->endian ? options->endian : shape.endian);
    if (stored->info.type != VXM_TYPE_AUTO)
        return VXM_OK;

    stored->info.type = type_that_fills(stored->info.dims, length - raw->offset);
    if (stored->info.type == VXM_TYPE_AUTO)
        return FAIL(request->report, VXM_ERROR_SHAPE,
                    "no voxel type makes %zu voxels fill its %" PRIu64 " bytes; check --dims, and "
                    "give --type and --offset",
                    voxel_count(stored->info.dims), length);
    report_note(request->report, "%s: guessed --type %s from the file's size", request->path,
                vxm_type_name(stored->info.type));
    return VXM_OK;
}

static vxm_status check_length(const raw_file *raw, const stored_volume *stored, uint64_t length,
                               vxm_report *report) {
    const int *dims = stored->info.dims;
    const uint64_t needed = raw->offset + stored_byte_count(stored);
    if (length == needed)
        return VXM_OK;
    const bool unread = raw->compressed && length > needed;
    char remedy[160];
    text_builder text = text_begin(remedy, sizeof remedy);
    const vxm_type filling = type_that_fills(dims, length - raw->offset);
    if (filling && !unread)
        text_append(&text, "--type %s would fit, or ", vxm_type_name(filling));
    else if (length > needed && !unread)
        text_append(&text, "if it starts with a header, give --offset %" PRIu64 ", or ",
                    length - stored_byte_count(stored));
    else if (length < needed)
        text_append(&text, "copy it again if it was cut short, or ");
    return FAIL(report, VXM_ERROR_SHAPE,
                "the file is too %s: %dx%dx%d %s voxels%s need %" PRIu64 " bytes, but it holds "
                "%s%" PRIu64 "; %scheck --dims and --type",
                length < needed ? "short" : "long", dims[0], dims[1], dims[2],
                vxm_type_name(stored->info.type), raw->offset ? " and the offset" : "", needed,
                unread ? "more than " : "", unread ? needed : length, remedy);
}

static vxm_status read_compressed(const raw_file *raw, stored_volume *stored, vxm_report *report) {
    const uint64_t best_ratio = 1032; /* deflate cannot pack tighter */
    const size_t bytes = stored_byte_count(stored);
    if ((raw->offset + bytes) / best_ratio > raw->file.size)
        return FAIL(report, VXM_ERROR_SHAPE,
                    "the file is too short: %" PRIu64 " bytes of gzip cannot hold the %" PRIu64
                    " that are needed; check --dims and --type",
                    raw->file.size, raw->offset + bytes);
    TRY(buffer_allocate(&stored->voxels, bytes, "the voxels", report));
    uint64_t length;
    TRY(gzip_read(&raw->file, raw->offset, &stored->voxels, &length, report));
    return check_length(raw, stored, length, report);
}

static vxm_status read_plain(const raw_file *raw, bool may_map, stored_volume *stored,
                             vxm_report *report) {
    TRY(check_length(raw, stored, raw->file.size, report));
    const size_t bytes = stored_byte_count(stored), piece = 16 << 20;
    if (may_map && raw->offset % vxm_type_size(stored->info.type) == 0 &&
        buffer_map(&stored->voxels, raw->file.descriptor, raw->offset, bytes, NULL) == VXM_OK)
        return VXM_OK;
    TRY(buffer_allocate(&stored->voxels, bytes, "the voxels", report));
    for (size_t done = 0; done < bytes; done += piece) {
        TRY(report_progress(report, "reading", (double)done / (double)bytes));
        TRY(input_read(&raw->file, raw->offset + done, stored->voxels.bytes + done,
                       min_size(piece, bytes - done), report));
    }
    return VXM_OK;
}

static vxm_status read_opened(const read_request *request, raw_file *raw, stored_volume *stored) {
    TRY(stored_add_source(stored, raw->file.identity, request->report));
    raw->compressed = gzip_detect(&raw->file);
    TRY(choose_shape(request, raw, stored));
    /* Voxels can start with gzip's signature by chance. */
    if (raw->file.size == raw->offset + stored_byte_count(stored) &&
        !text_ends_with(request->path, ".gz"))
        raw->compressed = false;
    return raw->compressed ? read_compressed(raw, stored, request->report)
                           : read_plain(raw, request->options->map, stored, request->report);
}

static vxm_status read_raw(const read_request *request, stored_volume *stored) {
    const int64_t offset = request->options->offset;
    raw_file raw = {.offset = offset > 0 ? (uint64_t)offset : 0};
    TRY(input_open(&raw.file, request->path, request->report));
    const vxm_status status = read_opened(request, &raw, stored);
    input_close(&raw.file);
    return status;
}

const volume_format RAW_FORMAT = {.name = "raw", .read = read_raw};
