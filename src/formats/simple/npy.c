/* NumPy's .npy: a Python dictionary as text, then one array. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/words.h"
#include "formats/data/array.h"

static const char MAGIC[] = "\x93NUMPY";

enum { MAGIC_SIZE = sizeof MAGIC - 1, LONGEST_HEADER = 1 << 16, MAX_DIMENSIONS = 8 };

/* What follows 'key': in the dictionary, or "" if it is absent. */
static const char *value_of(const char *dictionary, const char *key) {
    const char *cursor = strstr(dictionary, key);
    if (!cursor)
        return "";
    cursor += strlen(key);
    return text_skip_one_of(&cursor, "'\"") && text_skip_one_of(&cursor, ":") ? cursor : "";
}

static vxm_status read_type(const char *descr, array_shape *shape, vxm_report *report) {
    static const char kinds[] = "buifc";
    static const char *const names[] = {"uint", "uint", "int", "float", "float"};
    const char *code = descr;
    const bool quoted = text_skip_one_of(&code, "'\"");
    shape->endian = *code == '>' ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN;
    text_skip_one_of(&code, "<>|=");
    if (quoted && *code && strchr(kinds, *code)) { /* and then its size in bytes */
        const int parts = *code == 'c' ? 2 : 1;
        char name[32];
        snprintf(name, sizeof name, "%s%d", names[strchr(kinds, *code) - kinds],
                 (int)min_size(strtoul(code + 1, NULL, 10), 99) * 8 / parts);
        array_add_channels(shape, parts);
        if ((shape->element = element_named(name)))
            return VXM_OK;
    }
    return FAIL(report, VXM_ERROR_FORMAT,
                "its dtype %.*s is not a plain number; save the array with astype(\"float32\")",
                (int)min_size(strcspn(descr, ",\n"), 40), descr);
}

/* The number of axes, or 0 if `cursor` is not at a tuple of them. */
static int read_sizes(const char *cursor, int64_t sizes[MAX_DIMENSIONS]) {
    int count = 0;
    if (!text_skip_one_of(&cursor, "("))
        return 0;
    while (count < MAX_DIMENSIONS && is_digit(*cursor)) {
        char *end;
        sizes[count++] = strtoll(cursor, &end, 10);
        cursor = end + (*end == 'L');
        text_skip_one_of(&cursor, ",");
    }
    return *cursor == ')' ? count : 0;
}

/* The fastest axis is x. Of four or more, a short fastest one is channels, and the slow ones are
 * frames. */
static vxm_status read_axes(const char *dictionary, array_shape *shape, vxm_report *report) {
    int64_t sizes[MAX_DIMENSIONS];
    const int count = read_sizes(value_of(dictionary, "shape"), sizes);
    const char order = *value_of(dictionary, "fortran_order");
    if (count == 0 || (order != 'T' && order != 'F'))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its header gives no order, or no shape of 1 to %d axes; save the array again",
                    MAX_DIMENSIONS);
    for (int axis = 0, spatial = 0; axis < count; axis++) {
        const int64_t size = sizes[order == 'T' ? axis : count - 1 - axis];
        const bool is_channel = axis == 0 && count > 3 && size <= 4;
        array_add_axis(shape, size,
                       is_channel      ? AXIS_CHANNEL
                       : spatial++ < 3 ? AXIS_SPACE
                                       : AXIS_FRAME);
    }
    return VXM_OK;
}

static vxm_status open_npy(const read_request *request, stream *in, vxm_dataset *dataset) {
    uint8_t lead[MAGIC_SIZE + 2], length_bytes[4];
    if (stream_read(in, lead, sizeof lead) < sizeof lead)
        return stream_fail_short(in, "its header");
    const uint8_t version = lead[MAGIC_SIZE];
    if (memcmp(lead, MAGIC, MAGIC_SIZE) != 0 || version < 1 || version > 3)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "it is no .npy file of version 1 to 3; write it with numpy.save");
    const size_t width = stream_read(in, length_bytes, version == 1 ? 2 : 4);
    const uint64_t length = unsigned_at(length_bytes, width, VXM_LITTLE_ENDIAN);
    if (length >= LONGEST_HEADER)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "its header is past the limit of 64 KiB; save a plain array of numbers");
    char dictionary[LONGEST_HEADER];
    if (length == 0 || stream_read(in, dictionary, length) < length)
        return stream_fail_short(in, "its header");
    dictionary[length] = '\0';

    array_shape shape = {0};
    TRY(read_type(value_of(dictionary, "descr"), &shape, request->report));
    TRY(read_axes(dictionary, &shape, request->report));
    data_source source = {.unwrap = true, .bytes_to_skip = (int64_t)in->position};
    return array_open(request, shape, source, dataset);
}

static bool has_npy_magic(const format_probe *probe) {
    return memcmp(probe->head, MAGIC, MAGIC_SIZE) == 0;
}

const volume_format NPY_FORMAT = {
    .name = "npy",
    .matches_content = has_npy_magic,
    .endings = ".npy",
    .open_stream = open_npy,
};
