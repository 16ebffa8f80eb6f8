#include "formats/data/stream.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { BYTES_BETWEEN_REPORTS = 8 << 20, LONGEST_LINE = 16 << 20 };

typedef struct {
    stream base;
    input_file file;
} file_stream;

static size_t fill_from_file(stream *in, uint8_t *bytes, size_t size) {
    in->status = input_read(stream_file(in), in->position, bytes, size, in->report);
    return in->status == VXM_OK ? size : 0;
}

static void release_file(stream *in) {
    input_close(&((file_stream *)in)->file);
}

static const stream_kind FILE_STREAM = {.fill = fill_from_file, .release = release_file};

vxm_status stream_open(const char *path, stream **top, vxm_report *report) {
    file_stream *opened = calloc(1, sizeof *opened);
    *top = (stream *)opened;
    if (!opened)
        return FAIL_OUT_OF_MEMORY(report);
    opened->base.kind = &FILE_STREAM;
    opened->base.report = report;
    TRY(input_open(&opened->file, path, report));
    opened->base.end = opened->file.size;
    return VXM_OK;
}

vxm_status stream_push(stream **top, const stream_kind *kind, size_t struct_size, double growth) {
    TRY((*top)->status);
    stream *layer = calloc(1, struct_size);
    if (!layer)
        return FAIL_OUT_OF_MEMORY((*top)->report);
    layer->kind = kind;
    layer->source = *top;
    layer->report = (*top)->report;
    layer->end = (uint64_t)fmin(0x1p62, ((double)stream_most_left(*top) + 1) * growth);
    *top = layer;
    return VXM_OK;
}

void stream_close(stream *top) {
    while (top) {
        stream *source = top->source;
        if (top->kind->release)
            top->kind->release(top);
        free(top);
        top = source;
    }
}

void stream_set_report(stream *top, vxm_report *report) {
    for (; top; top = top->source)
        top->report = report;
}

const input_file *stream_file(const stream *in) {
    return in->kind == &FILE_STREAM ? &((const file_stream *)in)->file : NULL;
}

void stream_limit(stream *in, uint64_t size) {
    in->end = in->position + min_size(size, stream_most_left(in));
    in->filled = in->next + min_size(in->filled - in->next, size);
}

/* Call it only when the window is used up. */
static size_t fill(stream *in, uint8_t *bytes, size_t size) {
    size = min_size(size, stream_most_left(in));
    const size_t count = size > 0 && in->status == VXM_OK ? in->kind->fill(in, bytes, size) : 0;
    if (in->source && in->source->status != VXM_OK)
        in->status = in->source->status;
    return in->status == VXM_OK ? count : 0;
}

size_t stream_buffer(stream *in) {
    if (in->next == in->filled) {
        in->filled = fill(in, in->window, sizeof in->window);
        in->next = 0;
    }
    return in->filled - in->next;
}

size_t stream_read(stream *in, void *bytes, size_t size) {
    size_t done = 0;
    for (size_t count = 1; done < size && count > 0; done += count) {
        uint8_t *target = (uint8_t *)bytes + done;
        if (in->next == in->filled && size - done >= STREAM_WINDOW) {
            count = fill(in, target, size - done);
            in->position += count;
        } else {
            count = min_size(stream_buffer(in), size - done);
            memcpy(target, in->window + in->next, count);
            stream_consume(in, count);
        }
    }
    return done;
}

uint64_t stream_skip(stream *in, uint64_t size) {
    const uint64_t start = in->position, target = start + min_size(size, stream_most_left(in));
    stream_consume(in, min_size(in->filled - in->next, target - start));
    if (in->position < target && in->status == VXM_OK && (in->kind->seek || stream_file(in))) {
        if (in->kind->seek)
            in->kind->seek(in, target - in->position);
        in->status = in->source ? in->source->status : VXM_OK;
        in->position = target;
    }
    for (uint64_t reported = start; in->position < target && stream_buffer(in);) {
        stream_consume(in, min_size(in->filled - in->next, target - in->position));
        if (in->position - reported < BYTES_BETWEEN_REPORTS)
            continue;
        reported = in->position;
        in->status = report_progress(in->report, "decoding", (double)reported / (double)target);
        if (in->status != VXM_OK)
            break;
    }
    return in->position - start;
}

void stream_peek_text(stream *in, char *text, size_t size) {
    size_t count = in->filled - in->next;
    for (size_t more = 1; more > 0 && count < size - 1; count += more) {
        memmove(in->window, in->window + in->next, count);
        in->position += count; /* a fill starts at the position */
        more = fill(in, in->window + count, STREAM_WINDOW);
        in->position -= count;
        in->next = 0;
        in->filled = count + more;
    }
    count = min_size(count, size - 1);
    memcpy(text, in->window + in->next, count);
    text[count] = '\0';
}

bool stream_line(stream *in, char *line, size_t size) {
    const uint64_t start = in->position;
    size_t length = 0;
    int byte;
    while ((byte = stream_byte(in)) > 0 && byte != '\n' && byte != '\r') {
        if (length + 1 < size)
            line[length++] = (char)byte;
        if (in->position - start > LONGEST_LINE)
            return STREAM_FAIL(in, VXM_ERROR_FORMAT,
                               "a line of its header is past the limit of 16 MiB; check the file");
    }
    line[length] = '\0';
    if (byte == 0)
        return STREAM_FAIL(in, VXM_ERROR_FORMAT,
                           "it is binary or UTF-16 where a line of text is expected; save the "
                           "header as UTF-8, or copy the file again");
    /* The first line settles it, as a line feed after the last one may be a voxel. */
    if (byte == '\r' && start == 0)
        in->lone_returns = stream_peek(in) != '\n';
    if (byte == '\r' && !in->lone_returns && stream_peek(in) == '\n')
        stream_byte(in);
    return in->status == VXM_OK && in->position > start;
}

vxm_status stream_fail_short(stream *in, const char *part) {
    TRY(in->status);
    return FAIL(in->report, VXM_ERROR_FORMAT, "%s is cut short; copy the file again", part);
}
