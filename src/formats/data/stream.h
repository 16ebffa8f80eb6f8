/* Bytes read in order, from a file or through layers that decode another stream.
 * A failure sticks: reads come up short from then on, and `status` says why. */
#pragma once

#include "base/buffer.h"
#include "base/input.h"

enum { STREAM_WINDOW = 1 << 16, STREAM_LOOKAHEAD = 256 };

typedef struct stream stream;

typedef struct {
    size_t alignment;
    bool maps_unaligned; /* a mapping need not keep the alignment */
    double memory;       /* the most that may be allocated */
} take_terms;

typedef struct {
    /* Decodes up to `size` bytes, which is at least STREAM_WINDOW unless the end is nearer.
     * Returns 0 only at the end or after a failure. */
    size_t (*fill)(stream *in, uint8_t *bytes, size_t size);
    /* Optional: stream_take's work, where the layer knows a quick way. */
    bool (*take)(stream *in, size_t size, take_terms terms, buffer *block);
    void (*release)(stream *in); /* optional */
    /* Optional: moves on by `size` bytes without decoding them, if it can. */
    bool (*seek)(stream *in, uint64_t size);
} stream_kind;

/* A layer's own struct starts with this one. */
struct stream {
    const stream_kind *kind;
    stream *source; /* NULL for a file */
    vxm_report *report;
    vxm_status status;
    uint64_t position; /* of the next byte */
    uint64_t end;      /* no byte lies past it: exact for a file, and a bound for a layer */
    bool lone_returns; /* its lines end with a carriage return alone */
    size_t next, filled;
    uint8_t window[STREAM_WINDOW + STREAM_LOOKAHEAD];
};

/* Fails a stream, unless it has failed already, and yields 0. */
#define STREAM_FAIL(in, ...)                                                                       \
    ((in)->status = (in)->status ? (in)->status : FAIL((in)->report, __VA_ARGS__), (size_t)0)

/* Whatever happens, here or in a function that adds a layer, the caller closes `*top`. */
vxm_status stream_open(const char *path, bool may_map, stream **top, vxm_report *report);

/* Puts a zeroed layer of `struct_size` bytes on top, whose output is at most `growth` times its
 * input. */
vxm_status stream_push(stream **top, const stream_kind *kind, size_t struct_size, double growth);

/* Closes the layers below too. `top` may be NULL. */
void stream_close(stream *top);

/* The file that `in` reads directly, or NULL for a layer. */
const input_file *stream_file(const stream *in);

/* Ends the stream after at most `size` more bytes. */
void stream_limit(stream *in, uint64_t size);

/* Makes the next bytes available at window + next, and counts them; 0 at the end. */
size_t stream_buffer(stream *in);

/* Both return less than `size` only at the end or after a failure. */
size_t stream_read(stream *in, void *bytes, size_t size);
uint64_t stream_skip(stream *in, uint64_t size);

/* Hands over the next `size` bytes as a whole, if there is a quicker way than stream_read. */
bool stream_take(stream *in, size_t size, take_terms terms, buffer *block);

/* Copies the next bytes as a string of `size`, at most STREAM_LOOKAHEAD, and leaves them unread. */
void stream_peek_text(stream *in, char *text, size_t size);

/* Reads a line that ends with LF, CR or both, and drops what does not fit. False at the end. */
bool stream_line(stream *in, char *line, size_t size);

/* The stream's own failure, or else one that says that `part` is cut short. */
vxm_status stream_fail_short(stream *in, const char *part);

static inline uint64_t stream_most_left(const stream *in) {
    return in->end - in->position;
}

/* The next byte, or -1 at the end. */
static inline int stream_peek(stream *in) {
    return in->next < in->filled || stream_buffer(in) ? in->window[in->next] : -1;
}

/* Moves past `size` of the bytes that stream_buffer counted. */
static inline void stream_consume(stream *in, size_t size) {
    in->next += size;
    in->position += size;
}

static inline int stream_byte(stream *in) {
    const int byte = stream_peek(in);
    stream_consume(in, byte >= 0);
    return byte;
}
