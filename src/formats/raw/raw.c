/* Bare voxels, perhaps after a header, and perhaps compressed. Flags, the file's name and its bytes
 * give their shape, in that order. */
#include <inttypes.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/paths.h"
#include "formats/data/array.h"
#include "formats/data/layers.h"
#include "formats/raw/guess.h"
#include "formats/raw/name.h"
#include "settings/settings.h"

enum { SAMPLE_BYTES = 48 << 20, GUESSES_LISTED = 5 };

/* The most that is decompressed only to learn its length. */
static const uint64_t LONGEST_MEASURED = (uint64_t)2 << 30;

typedef struct {
    const read_request *request;
    vxm_raw_shape shape; /* as far as it is known */
    bool compressed;
    uint64_t length; /* of its contents, once measured */
    bool longer;     /* it was too long to measure */
} raw_file;

static uint64_t known_offset(const vxm_raw_shape *shape) {
    return shape->offset > 0 ? (uint64_t)shape->offset : 0;
}

static uint64_t bytes_needed(const vxm_raw_shape *shape, vxm_type type) {
    return known_offset(shape) + voxel_count(shape->dims) * vxm_type_size(type);
}

static vxm_status open_contents(const raw_file *raw, stream **in) {
    TRY(stream_open(raw->request->path, raw->request->options->map, in, raw->request->report));
    return raw->compressed ? layer_unwrap(in) : VXM_OK;
}

static vxm_status measure(raw_file *raw, uint64_t most) {
    stream *in;
    vxm_status status = open_contents(raw, &in);
    if (status == VXM_OK) {
        raw->length = stream_skip(in, raw->compressed ? most : UINT64_MAX);
        raw->longer = stream_peek(in) >= 0;
        status = in->status;
    }
    stream_close(in);
    return status;
}

static vxm_status take_sample(const raw_file *raw, stream *in, raw_sample *sample) {
    const uint64_t after = raw->length > SAMPLE_BYTES ? (raw->length - SAMPLE_BYTES) / 16 * 8 : 0;
    const uint64_t maybe_header = min_size(raw->length / 8, LONGEST_HEADER);
    const size_t size = min_size(raw->length - maybe_header, SAMPLE_BYTES) / 8 * 8;
    sample->file_length = raw->length;
    TRY(buffer_allocate(&sample->bytes, size, "a sample of the file", in->report));
    stream_skip(in, raw->length - after - size);
    return stream_read(in, sample->bytes.bytes, size) == size ? VXM_OK
                                                              : stream_fail_short(in, "the file");
}

/* The file must have been measured. */
static vxm_status guess(const raw_file *raw, vxm_raw_shape known, raw_guesses *guesses) {
    *guesses = (raw_guesses){0};
    if (raw->longer)
        return VXM_OK;
    stream *in;
    raw_sample sample = {0};
    vxm_status status = open_contents(raw, &in);
    if (status == VXM_OK)
        status = take_sample(raw, in, &sample);
    stream_close(in);
    if (status == VXM_OK)
        status = guess_shapes(&sample, known, guesses, raw->request->report);
    buffer_free(&sample.bytes);
    return status;
}

static void append_flags(text_builder *text, const vxm_raw_shape *shape) {
    text_append(text, "`dims=%dx%dx%d` `type=%s`", shape->dims[0], shape->dims[1], shape->dims[2],
                vxm_type_name(shape->type));
    if (shape->endian == VXM_BIG_ENDIAN)
        text_append(text, " `endian=big`");
    if (shape->offset > 0)
        text_append(text, " `offset=%" PRId64 "`", shape->offset);
}

/* Fails with `problem`, and the guesses as flags to paste. */
static vxm_status fail_with_guesses(const char *problem, const raw_guesses *guesses,
                                    vxm_report *report) {
    char list[VXM_MESSAGE_SIZE / 2];
    text_builder text = text_begin(list, sizeof list);
    for (int i = 0; i < min_int(guesses->count, guesses->clear ? 1 : GUESSES_LISTED); i++) {
        text_append(&text, "%s\n  ", i == 0 ? ". Its bytes suggest:" : "");
        append_flags(&text, &guesses->shapes[i]);
    }
    return FAIL(report, VXM_ERROR_SHAPE, "%s%s", problem, list);
}

/* The usual type whose voxels would fill the file exactly, if there is one. */
static vxm_type type_that_fills(const raw_file *raw) {
    const double bytes = (double)raw->length - (double)known_offset(&raw->shape);
    return raw->longer ? VXM_TYPE_AUTO
                       : usual_sample_type(bytes / (double)voxel_count(raw->shape.dims));
}

static vxm_status fail_to_fit(const raw_file *raw) {
    const vxm_raw_shape *shape = &raw->shape;
    const vxm_type type = shape->type ? shape->type : VXM_UINT8;
    const uint64_t needed = bytes_needed(shape, type);
    const bool is_short = raw->length < needed;
    char problem[512];
    text_builder text = text_begin(problem, sizeof problem);
    text_append(&text,
                "the file is too %s: %dx%dx%d %s voxels%s need %" PRIu64
                " bytes, but it holds %s%" PRIu64 "; ",
                is_short ? "short" : "long", shape->dims[0], shape->dims[1], shape->dims[2],
                vxm_type_name(type), known_offset(shape) ? " and the offset" : "", needed,
                raw->longer ? "more than " : "", raw->length);
    if (type_that_fills(raw))
        text_append(&text, "`type=%s` would fit, or ", vxm_type_name(type_that_fills(raw)));
    else if (is_short)
        text_append(&text, "copy it again if it was cut short, or ");
    else if (!raw->longer)
        text_append(&text, "if it starts with a header, give `offset=%" PRIu64 "`, or ",
                    raw->length - needed + known_offset(shape));
    text_append(&text, "check `dims` and `type`");
    raw_guesses guesses;
    TRY(guess(raw, (vxm_raw_shape){.offset = -1}, &guesses));
    return fail_with_guesses(problem, &guesses, raw->request->report);
}

static void accept_guess(raw_file *raw, const vxm_raw_shape *shape) {
    char flags[160];
    text_builder text = text_begin(flags, sizeof flags);
    append_flags(&text, shape);
    report_note(raw->request->report, "%s: guessed %s from the file's bytes", raw->request->path,
                flags);
    raw->shape = *shape;
}

static vxm_status guess_everything(raw_file *raw) {
    raw_guesses guesses;
    TRY(measure(raw, LONGEST_MEASURED));
    TRY(guess(raw, raw->shape, &guesses));
    if (guesses.clear) {
        accept_guess(raw, &guesses.shapes[0]);
        return VXM_OK;
    }
    char problem[256];
    text_builder text = text_begin(problem, sizeof problem);
    text_append(&text,
                "nothing says what shape its %s%" PRIu64 " bytes have; give `dims` and `type`, "
                "or name it like scan_256x256x128_uint16.raw",
                raw->longer ? "more than " : "", raw->length);
    return fail_with_guesses(problem, &guesses, raw->request->report);
}

/* The length gives the type's size, unless there is a header, and the bytes give the rest. */
static vxm_status guess_for_dims(raw_file *raw) {
    raw_guesses guesses;
    TRY(measure(raw, bytes_needed(&raw->shape, VXM_FLOAT64) + SAMPLE_BYTES));
    TRY(guess(raw, raw->shape, &guesses));
    vxm_raw_shape shape = raw->shape;
    shape.type = type_that_fills(raw);
    if (guesses.count > 0 &&
        (shape.type ? vxm_type_size(shape.type) == vxm_type_size(guesses.shapes[0].type)
                    : guesses.clear))
        shape = guesses.shapes[0];
    if (!shape.type)
        return fail_to_fit(raw);
    accept_guess(raw, &shape);
    return VXM_OK;
}

static vxm_status inspect(raw_file *raw) {
    stream *in;
    raw->compressed = true;
    const vxm_status status = open_contents(raw, &in);
    raw->compressed = status == VXM_OK && in->source;
    raw->length = status != VXM_OK ? 0 : raw->compressed ? in->source->end : in->end;
    stream_close(in);
    /* Voxels can start with gzip's signature by chance. */
    if (raw->length == bytes_needed(&raw->shape, raw->shape.type) &&
        !is_compressed_name(raw->request->path))
        raw->compressed = false;
    return status;
}

static vxm_status begin_raw(const read_request *request, raw_shape named, raw_file *raw) {
    const vxm_read_options *options = request->options;
    *raw = (raw_file){.request = request,
                      .shape = {.type = options->type ? options->type : named.type,
                                .endian = options->endian ? options->endian : named.endian,
                                .offset = options->offset}};
    for (int axis = 0; axis < 3 && options->dims[0] > 0; axis++)
        named.dims[axis] = options->dims[axis];
    if (named.dims[0] != 0 || named.dims[1] != 0) {
        stored_volume checked = stored_begin("");
        TRY(stored_set_shape(&checked, named.dims, VXM_TYPE_AUTO, request->report));
        memcpy(raw->shape.dims, checked.info.dims, sizeof raw->shape.dims);
    }
    return inspect(raw);
}

static vxm_status read_voxels(const raw_file *raw, stored_volume *stored) {
    array_shape shape = {.element = raw->shape.type, .endian = raw->shape.endian};
    for (int axis = 0; axis < 3; axis++)
        array_add_axis(&shape, raw->shape.dims[axis], AXIS_SPACE);
    const data_source source = {.unwrap = raw->compressed,
                                .bytes_to_skip = (int64_t)known_offset(&raw->shape),
                                .surplus = SURPLUS_REFUSED};
    return array_read(raw->request, shape, source, stored);
}

static vxm_status read_raw(const read_request *request, stored_volume *stored) {
    raw_file raw;
    TRY(begin_raw(request, raw_shape_from_name(request->path), &raw));
    if (raw.shape.dims[0] == 0)
        TRY(guess_everything(&raw));
    else if (raw.shape.type == VXM_TYPE_AUTO)
        TRY(guess_for_dims(&raw));
    const uint64_t needed = bytes_needed(&raw.shape, raw.shape.type);
    if (!raw.compressed && raw.length != needed)
        return fail_to_fit(&raw);
    /* A compressed file's length is measured only if it turns out not to fit. */
    const vxm_status status = read_voxels(&raw, stored);
    if (status != VXM_ERROR_FORMAT || !raw.compressed)
        return status;
    buffer_free(&stored->voxels);
    TRY(measure(&raw, min_size(4 * needed + SAMPLE_BYTES, needed + LONGEST_MEASURED)));
    return raw.length == needed ? status : fail_to_fit(&raw);
}

const volume_format RAW_FORMAT = {.name = "raw", .read = read_raw};

static vxm_status guess_from_bytes(const read_request *request, raw_guesses *guesses) {
    raw_file raw;
    TRY(begin_raw(request, (raw_shape){0}, &raw));
    TRY(measure(&raw, LONGEST_MEASURED));
    return guess(&raw, raw.shape, guesses);
}

vxm_status vxm_guess_raw_shapes(const char *path, const vxm_read_options *options,
                                vxm_raw_shape *shapes, int capacity, int *count,
                                vxm_report *report) {
    *count = 0;
    vxm_read_options checked;
    TRY(settings_import(VXM_GROUP_READ, options, &checked, report));
    raw_guesses guesses;
    const vxm_status status = guess_from_bytes(&(read_request){path, &checked, report}, &guesses);
    for (; status == VXM_OK && *count < min_int(capacity, guesses.count); ++*count)
        shapes[*count] = guesses.shapes[*count];
    return report_about(report, status, path);
}
