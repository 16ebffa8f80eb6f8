#include "formats/simple/matlab.h"

#include <string.h>

#include "base/numbers.h"

enum { MAX_VARIABLES = 1024, MAX_SKIPPED_BYTES = 64 << 20 };

/* What to look for, and where to put it. */
typedef struct {
    const char *name;
    double *matrix;
    vxm_endian endian;
} search;

static uint64_t next_integer(stream *in, vxm_endian endian) {
    uint8_t bytes[4] = {0};
    stream_read(in, bytes, sizeof bytes);
    return unsigned_at(bytes, sizeof bytes, endian);
}

/* MATLAB stores by columns, and whole numbers in the smallest type that holds them. */
static bool read_matrix(stream *in, element_type element, const search *wanted) {
    const size_t size = element_size(element);
    for (int i = 0; i < 16; i++) {
        uint8_t bytes[8];
        if (!element || stream_read(in, bytes, size) < size)
            return false;
        wanted->matrix[i % 4 * 4 + i / 4] = element_value(bytes, element, wanted->endian);
    }
    return true;
}

/* A variable is its type, rows, columns, whether it is complex, its name's size, its name and its
 * numbers. The type's decimal digits give the byte order, 0, the precision and the class. */
static bool find_in_version_4(stream *in, search *wanted) {
    static const element_type precisions[10] = {VXM_FLOAT64, VXM_FLOAT32, VXM_INT32,
                                                VXM_INT16,   VXM_UINT16,  VXM_UINT8};
    for (int i = 0; i < MAX_VARIABLES; i++) {
        uint64_t type = next_integer(in, VXM_BIG_ENDIAN);
        wanted->endian = type / 1000 == 1 ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN;
        type = type / 1000 == 1 ? type - 1000 : __builtin_bswap32((uint32_t)type);
        const uint64_t rows = next_integer(in, wanted->endian);
        const uint64_t columns = next_integer(in, wanted->endian);
        const bool is_complex = next_integer(in, wanted->endian) != 0;
        const uint64_t length = next_integer(in, wanted->endian);
        const element_type element = type < 100 ? precisions[type / 10] : VXM_TYPE_AUTO;
        char name[256] = "";
        if (!element || length == 0 || length >= sizeof name ||
            stream_read(in, name, length) < length)
            return false;
        if (strcmp(name, wanted->name) == 0)
            return rows == 4 && columns % 4 == 0 && columns > 0 && !is_complex && type % 10 == 0 &&
                   read_matrix(in, element, wanted);
        const double size = (double)(rows * columns) * (double)element_size(element);
        if ((double)in->position + size > MAX_SKIPPED_BYTES)
            return false;
        stream_skip(in, (uint64_t)size << is_complex);
    }
    return false;
}

/* Version 5 is made of tagged elements, each padded to 8 bytes. */
typedef struct {
    uint64_t type, size, end;
} tag;

enum { TAG_MATRIX = 14, TAG_COMPRESSED = 15 };

/* An element of up to 4 bytes packs its type and size into one word. */
static tag next_tag(stream *in, vxm_endian endian) {
    const uint64_t word = next_integer(in, endian);
    if (word >> 16)
        return (tag){word & 0xffff, word >> 16, in->position + 4};
    const uint64_t size = next_integer(in, endian);
    return (tag){word, size, in->position + (word == TAG_COMPRESSED ? size : (size + 7) / 8 * 8)};
}

static bool skip_to(stream *in, uint64_t end) {
    if (end > in->position && end <= MAX_SKIPPED_BYTES)
        stream_skip(in, end - in->position);
    return in->position == end;
}

/* A matrix holds its flags and class, its sizes, its name and its real part. */
static bool read_if_wanted(stream *in, const search *wanted) {
    static const element_type types[] = {
        [1] = VXM_INT8,       [2] = VXM_UINT8,      [3] = VXM_INT16,   [4] = VXM_UINT16,
        [5] = VXM_INT32,      [6] = VXM_UINT32,     [7] = VXM_FLOAT32, [9] = VXM_FLOAT64,
        [12] = ELEMENT_INT64, [13] = ELEMENT_UINT64};
    enum { FIRST_NUMERIC_CLASS = 6, LAST_NUMERIC_CLASS = 15, COMPLEX = 0x800 };
    tag part = next_tag(in, wanted->endian);
    const uint64_t class = next_integer(in, wanted->endian) & (COMPLEX | 0xff);
    if (class < FIRST_NUMERIC_CLASS || class > LAST_NUMERIC_CLASS || !skip_to(in, part.end))
        return false;
    part = next_tag(in, wanted->endian);
    const uint64_t rows = next_integer(in, wanted->endian);
    if (rows != 4 || next_integer(in, wanted->endian) != 4 || !skip_to(in, part.end))
        return false;
    part = next_tag(in, wanted->endian);
    char name[64] = "";
    stream_read(in, name, min_size(part.size, sizeof name - 1));
    if (strcmp(name, wanted->name) != 0 || !skip_to(in, part.end))
        return false;
    part = next_tag(in, wanted->endian);
    return part.type < COUNT_OF(types) && part.size >= 16 * element_size(types[part.type]) &&
           read_matrix(in, types[part.type], wanted);
}

static bool read_compressed(stream *in, const search *wanted) {
    stream *top = in;
    const vxm_status status = layer_inflate(&top);
    const bool found = status == VXM_OK && next_tag(top, wanted->endian).type == TAG_MATRIX &&
                       read_if_wanted(top, wanted);
    in->status = status != VXM_OK ? status : top->status;
    if (top != in) {
        top->source = NULL;
        stream_close(top);
    }
    return found;
}

static bool find_in_version_5(stream *in, const search *wanted) {
    for (int i = 0; i < MAX_VARIABLES && stream_peek(in) >= 0; i++) {
        const tag variable = next_tag(in, wanted->endian);
        if (variable.type == TAG_COMPRESSED
                ? read_compressed(in, wanted)
                : variable.type == TAG_MATRIX && read_if_wanted(in, wanted))
            return true;
        if (!skip_to(in, variable.end))
            return false;
    }
    return false;
}

bool matlab_find_matrix(stream *in, const char *name, double matrix[16]) {
    search wanted = {.name = name};
    wanted.matrix = matrix;
    char head[128 + 1];
    stream_peek_text(in, head, sizeof head);
    if (strlen(head) < 4) /* only version 4 has a zero this early */
        return find_in_version_4(in, &wanted);
    if (stream_read(in, head, 128) < 128)
        return false;
    wanted.endian = head[126] == 'M' ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN;
    return unsigned_at((uint8_t *)head + 124, 2, wanted.endian) == 0x100 &&
           find_in_version_5(in, &wanted);
}
