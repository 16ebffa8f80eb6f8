#include "formats/data/source.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "base/pool.h"

/* How much is decompressed, before or after an array, only to be dropped. */
enum { MOST_DROPPED_BYTES = 64 << 20 };

/* The stream of all parts, one after the other. */
typedef struct {
    stream base;
    const read_request *request;
    const data_source *source;
    data_contents part;     /* what each file holds */
    uint64_t part_size;     /* in bytes of voxels */
    stream *current;        /* the part in which the position lies, if it is open */
    atomic_bool has_excess; /* some part goes on after its voxels */
} joined_parts;

static const char *part_path(const joined_parts *all, size_t index) {
    return all->source->files.count ? all->source->files.paths[index] : all->request->path;
}

static vxm_status about_part(const joined_parts *all, size_t index, vxm_status status) {
    if (all->source->files.count == 0)
        return status;
    return report_about(all->base.report, status, part_path(all, index));
}

static uint64_t encoded_size(const joined_parts *all) {
    return all->part.count * element_size(all->part.element);
}

static vxm_status fail_short(uint64_t needed, const char *holds, uint64_t held,
                             vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT,
                "the file is too short: its voxels need %" PRIu64 " bytes, but it %s %" PRIu64
                "; copy it again, or correct the size and the type",
                needed, holds, held);
}

static vxm_status skip_lines(stream *in, int64_t count) {
    for (int byte; count > 0; count -= byte == '\n')
        if ((byte = stream_byte(in)) < 0 || in->position > MOST_DROPPED_BYTES)
            return stream_fail_short(in, "the text before its voxels");
    return VXM_OK;
}

static vxm_status open_decoded(const joined_parts *all, size_t index, stream **top,
                               vxm_report *report) {
    const data_source *source = all->source;
    TRY(stream_open(part_path(all, index), all->request->options->map, top, report));
    if (source->unwrap)
        TRY(layer_unwrap(top));
    if (stream_skip(*top, source->start) < source->start)
        return stream_fail_short(*top, "what comes before its voxels");
    TRY(skip_lines(*top, source->lines_to_skip));
    if (source->add_layers)
        return source->add_layers(top, source->context, encoded_size(all));
    return source->encoding == ENCODING_DEFLATE ? layer_inflate(top)
           : source->encoding == ENCODING_BZIP2 ? layer_bunzip(top)
                                                : VXM_OK;
}

/* How many bytes come before the last encoded_size(). It takes a pass over compressed data. */
static vxm_status measure_lead(const joined_parts *all, size_t index, uint64_t *lead,
                               vxm_report *report) {
    const uint64_t size = encoded_size(all);
    stream *in;
    vxm_status status = open_decoded(all, index, &in, report);
    if (status == VXM_OK && size <= stream_most_left(in)) {
        const uint64_t most = stream_file(in) ? UINT64_MAX : size + MOST_DROPPED_BYTES + 1;
        const uint64_t length = stream_skip(in, most);
        *lead = length > size ? length - size : 0;
        status = in->status;
    }
    stream_close(in);
    return status;
}

static vxm_status open_part(const joined_parts *all, size_t index, stream **top,
                            vxm_report *report) {
    const data_source *source = all->source;
    const vxm_type type = element_voxel_type(all->part.element);
    uint64_t lead = source->bytes_to_skip > 0 ? (uint64_t)source->bytes_to_skip : 0;
    if (source->bytes_to_skip == SKIP_TO_LAST_BYTES)
        TRY(measure_lead(all, index, &lead, report));
    TRY(open_decoded(all, index, top, report));
    if (lead > MOST_DROPPED_BYTES && !stream_file(*top))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its voxels follow more than the limit of 64 MiB of other compressed data; "
                    "check the size, or decompress the file");
    if (stream_skip(*top, lead) < lead)
        return stream_fail_short(*top, "what comes before its voxels");

    const bool embedded = source->surplus == SURPLUS_EXPECTED;
    if (source->encoding == ENCODING_HEX)
        TRY(layer_hex(top));
    if (source->encoding == ENCODING_BITS)
        TRY(layer_bits(top));
    if (source->encoding == ENCODING_TEXT)
        TRY(layer_text(top, type, source->dialect));
    else if (encoded_size(all) > stream_most_left(*top))
        return fail_short(encoded_size(all), stream_file(*top) ? "holds" : "can hold at most",
                          stream_most_left(*top), report);
    else if (all->part.element != (element_type)type)
        TRY(layer_widen(top, all->part.element, all->part.endian));
    if (all->part_size > stream_most_left(*top))
        return stream_fail_short(*top, "its list of values");
    if (embedded && source->encoding == ENCODING_TEXT)
        stream_limit(*top, all->part_size);
    return VXM_OK;
}

/* Reads on after a part's last voxel, which also gets its checksum verified. */
static vxm_status finish_part(joined_parts *all, stream *in) {
    const surplus_rule rule = all->source->surplus;
    const bool is_text = all->source->encoding == ENCODING_TEXT;
    const bool one_is_enough = rule != SURPLUS_NOTED || is_text || stream_file(in);
    const uint64_t excess = stream_skip(in, one_is_enough ? 1 : MOST_DROPPED_BYTES);
    TRY(in->status);
    if (excess == 0 || rule == SURPLUS_EXPECTED)
        return VXM_OK;
    if (is_text)
        return FAIL(in->report, VXM_ERROR_FORMAT,
                    "it has more than the %" PRIu64 " values that its size calls for; correct the "
                    "size, and write decimals with a dot",
                    all->part.count);
    if (rule == SURPLUS_REFUSED || excess == MOST_DROPPED_BYTES)
        return FAIL(in->report, VXM_ERROR_FORMAT,
                    "the file is too long: its voxels need %" PRIu64 " bytes, but it holds more; "
                    "correct the size and the type",
                    encoded_size(all));
    all->has_excess = true;
    return VXM_OK;
}

/* Reads `size` bytes of a part, after the `done` that were read before. */
static vxm_status read_part(joined_parts *all, stream *in, uint64_t done, uint8_t *bytes,
                            size_t size) {
    const size_t count = stream_read(in, bytes, size);
    TRY(in->status);
    if (count < size && all->source->encoding == ENCODING_TEXT)
        return stream_fail_short(in, "its list of values");
    if (count < size)
        return fail_short(all->part_size, "holds", done + count, in->report);
    return done + size == all->part_size ? finish_part(all, in) : VXM_OK;
}

typedef struct {
    joined_parts *all;
    uint8_t *bytes;
    atomic_bool failed;
} part_batch;

static void read_whole_part(void *context, size_t index) {
    part_batch *batch = context;
    joined_parts *all = batch->all;
    stream *in = NULL;
    if (batch->failed ||
        open_part(all, all->base.position / all->part_size + index, &in, NULL) != VXM_OK ||
        read_part(all, in, 0, batch->bytes + index * all->part_size, all->part_size) != VXM_OK)
        batch->failed = true;
    stream_close(in);
}

static vxm_status open_current(joined_parts *all) {
    const size_t index = all->base.position / all->part_size;
    return all->current ? VXM_OK : open_part(all, index, &all->current, all->base.report);
}

static void close_current(stream *in) {
    joined_parts *all = (joined_parts *)in;
    stream_close(all->current);
    all->current = NULL;
}

/* After `size` more bytes. */
static void note_any_excess(const joined_parts *all, size_t size) {
    if (all->has_excess && size == stream_most_left(&all->base))
        report_note(all->base.report,
                    "%s: the data goes on after the %" PRIu64 " bytes that the header calls for; "
                    "if the picture is garbled, correct the size and the type",
                    all->request->path, encoded_size(all));
}

static size_t fill_from_parts(stream *in, uint8_t *bytes, size_t size) {
    joined_parts *all = (joined_parts *)in;
    const uint64_t done = in->position % all->part_size, whole_parts = size / all->part_size;
    /* A batch that fails is read again part by part, for the message. */
    part_batch batch = {.all = all};
    batch.bytes = bytes;
    if (!all->current && whole_parts > 1 &&
        pool_run(whole_parts, read_whole_part, &batch, "", NULL) == VXM_OK && !batch.failed) {
        size = whole_parts * all->part_size;
    } else {
        size = min_size(size, all->part_size - done);
        vxm_status status = open_current(all);
        if (status == VXM_OK)
            status = read_part(all, all->current, done, bytes, size);
        in->status = about_part(all, in->position / all->part_size, status);
        if (done + size == all->part_size)
            close_current(in);
    }
    note_any_excess(all, size);
    return size;
}

/* Leaves a part unread where that is safe: in a plain file, whose length is checked already. */
static bool seek_in_part(stream *in, uint64_t size) {
    joined_parts *all = (joined_parts *)in;
    if (all->source->files.count > 1 || !all->current || !stream_file(all->current))
        return false;
    stream_skip(all->current, size);
    if (size == stream_most_left(in))
        in->status = about_part(all, 0, finish_part(all, all->current));
    note_any_excess(all, size);
    return true;
}

static bool take_from_part(stream *in, size_t size, take_terms terms, buffer *block) {
    joined_parts *all = (joined_parts *)in;
    const bool is_last = size == stream_most_left(in);
    if (all->source->files.count > 1 || !all->current || in->next < in->filled ||
        !(is_last || stream_file(all->current)))
        return false;
    if (!stream_take(all->current, size, terms, block)) {
        in->status = about_part(all, 0, all->current->status);
        return false;
    }
    if (is_last)
        in->status = about_part(all, 0, finish_part(all, all->current));
    note_any_excess(all, size);
    return true;
}

/* Opens each part, last to first, and leaves the first one open. */
static vxm_status check_parts(joined_parts *all, size_t count, stored_volume *stored) {
    for (size_t index = count; index-- > 0;) {
        close_current(&all->base);
        const vxm_status status = open_part(all, index, &all->current, all->base.report);
        if (status != VXM_OK)
            return about_part(all, index, status);
        const stream *bottom = all->current;
        while (bottom->source)
            bottom = bottom->source;
        TRY(stored_add_source(stored, stream_file(bottom)->identity, all->base.report));
    }
    return VXM_OK;
}

vxm_status source_open(const read_request *request, const data_source *source,
                       data_contents contents, stored_volume *stored, stream **top) {
    static const stream_kind kind = {fill_from_parts, take_from_part, close_current, seek_in_part};
    joined_parts *all = calloc(1, sizeof *all);
    *top = (stream *)all;
    if (!all)
        return FAIL_OUT_OF_MEMORY(request->report);
    const vxm_type type = element_voxel_type(contents.element);
    const size_t count = source->files.count ? source->files.count : 1;
    all->base.kind = &kind;
    all->base.report = request->report;
    all->base.end = contents.count * vxm_type_size(type);
    all->request = request;
    all->source = source;
    all->part = (data_contents){contents.element, contents.endian, contents.count / count};
    all->part_size = all->base.end / count;
    if (contents.count % count != 0)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "its voxels cannot be shared evenly among %zu data files; correct the size",
                    count);
    stored->swapped = endian_is_swapped(contents.endian) && source->encoding != ENCODING_TEXT &&
                      contents.element == (element_type)type;
    return check_parts(all, count, stored);
}
