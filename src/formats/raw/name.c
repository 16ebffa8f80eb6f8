#include "formats/raw/name.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/words.h"

static bool is_letter(char character) {
    return lower_case(character) >= 'a' && lower_case(character) <= 'z';
}

/* Reads a run of numbers joined by `separators`, and returns how many it has. */
static int read_run(const char **cursor, const char *separators, int64_t first_three[3]) {
    for (int count = 0;;) {
        char *end;
        const int64_t number = strtoll(*cursor, &end, 10);
        *cursor = end;
        if (strncasecmp(end, "bit", 3) == 0)
            return count;
        if (count < 3)
            first_three[count] = number;
        count++;
        if (!*end || !strchr(separators, *end) || !is_digit(end[1]))
            return count;
        ++*cursor;
    }
}

/* The last run of exactly `count` numbers. Digits that end a word, as in "scan2", are none unless
 * `after_letters`. */
static bool find_dims(const char *name, const char *separators, bool after_letters, int count,
                      int64_t dims[3]) {
    bool found = false;
    for (const char *cursor = name; *cursor;) {
        int64_t run[3] = {0, 0, 1};
        if (!is_digit(*cursor)) {
            cursor++;
        } else if (!after_letters && cursor > name && is_letter(cursor[-1])) {
            cursor += strspn(cursor, DIGITS);
        } else if (read_run(&cursor, separators, run) == count) {
            memcpy(dims, run, sizeof run);
            found = true;
        }
    }
    return found;
}

static const struct {
    const char *word;
    vxm_type type;
} TYPE_WORDS[] = {
    {"uint8", VXM_UINT8},   {"u8", VXM_UINT8},       {"uchar", VXM_UINT8},
    {"ubyte", VXM_UINT8},   {"8bit", VXM_UINT8},     {"int8", VXM_INT8},
    {"i8", VXM_INT8},       {"s8", VXM_INT8},        {"uint16", VXM_UINT16},
    {"u16", VXM_UINT16},    {"ushort", VXM_UINT16},  {"16bit", VXM_UINT16},
    {"int16", VXM_INT16},   {"i16", VXM_INT16},      {"s16", VXM_INT16},
    {"uint32", VXM_UINT32}, {"u32", VXM_UINT32},     {"int32", VXM_INT32},
    {"i32", VXM_INT32},     {"s32", VXM_INT32},      {"float32", VXM_FLOAT32},
    {"f32", VXM_FLOAT32},   {"float", VXM_FLOAT32},  {"float64", VXM_FLOAT64},
    {"f64", VXM_FLOAT64},   {"double", VXM_FLOAT64},
};

static bool word_is(const char *word, size_t length, const char *known) {
    return strlen(known) == length && strncasecmp(word, known, length) == 0;
}

static void read_word(const char *word, size_t length, raw_shape *shape) {
    const char *ending = length >= 2 ? word + length - 2 : "";
    const vxm_endian endian = strncasecmp(ending, "be", 2) == 0   ? VXM_BIG_ENDIAN
                              : strncasecmp(ending, "le", 2) == 0 ? VXM_LITTLE_ENDIAN
                                                                  : VXM_ENDIAN_AUTO;
    for (size_t i = 0; i < COUNT_OF(TYPE_WORDS); i++) {
        if (word_is(word, length, TYPE_WORDS[i].word)) {
            shape->type = TYPE_WORDS[i].type;
        } else if (endian && word_is(word, length - 2, TYPE_WORDS[i].word)) {
            shape->type = TYPE_WORDS[i].type;
            shape->endian = endian;
        }
    }
    if (length == 2 && endian && shape->type)
        shape->endian = endian;
}

raw_shape raw_shape_from_name(const char *path) {
    const char *name = text_file_name(path);
    raw_shape shape = {0};
    if (!find_dims(name, "xX", true, 3, shape.dims))
        find_dims(name, "_", false, 3, shape.dims);
    for (const char *word = name; *word; word += *word != '\0') {
        const char *end = word;
        while (is_letter(*end) || is_digit(*end))
            end++;
        read_word(word, (size_t)(end - word), &shape);
        word = end;
    }
    return shape;
}

raw_shape raw_shape_from_slice_name(const char *folder, const char *slice) {
    char real[PATH_MAX];
    folder = realpath(folder, real) ? real : folder;
    const raw_shape of_slice = raw_shape_from_name(slice);
    raw_shape shape = raw_shape_from_name(folder);
    if (shape.dims[0] == 0 && !find_dims(text_file_name(folder), "xX", true, 2, shape.dims) &&
        !find_dims(text_file_name(slice), "xX", true, 2, shape.dims) &&
        find_dims(text_file_name(slice), "xX", true, 3, shape.dims))
        shape.dims[2] = 1; /* the third size is that of the whole stack */
    shape.type = shape.type ? shape.type : of_slice.type;
    shape.endian = shape.endian ? shape.endian : of_slice.endian;
    return shape;
}
