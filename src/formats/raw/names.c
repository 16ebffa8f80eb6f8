/* What is said of a raw file's shape: by its name, and by a header that lies beside it. */
#include <stdlib.h>

#include "base/numbers.h"
#include "base/words.h"
#include "formats/raw/raw.h"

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

static const char *const TYPE_WORDS[] = {[VXM_UINT8] = "uint8|u8|uchar|ubyte|8bit",
                                         [VXM_INT8] = "int8|i8|s8",
                                         [VXM_UINT16] = "uint16|u16|ushort|16bit",
                                         [VXM_INT16] = "int16|i16|s16",
                                         [VXM_UINT32] = "uint32|u32",
                                         [VXM_INT32] = "int32|i32|s32",
                                         [VXM_FLOAT32] = "float32|f32|float",
                                         [VXM_FLOAT64] = "float64|f64|double"};

/* A type, a type and a byte order as in "u16be", or a byte order after a type. */
static void read_word(char *word, raw_shape *shape) {
    const vxm_endian endian = text_ends_with(word, "be")   ? VXM_BIG_ENDIAN
                              : text_ends_with(word, "le") ? VXM_LITTLE_ENDIAN
                                                           : VXM_ENDIAN_AUTO;
    const bool has_order = endian && strcasecmp(word, "double") != 0;
    word[strlen(word) - 2 * (size_t)has_order] = '\0';
    bool follows_type = !*word && shape->type;
    for (vxm_type type = VXM_UINT8; type <= VXM_FLOAT64; type++) {
        if (word_is_among(word, TYPE_WORDS[type])) {
            shape->type = type;
            follows_type = true;
        }
    }
    if (has_order && follows_type)
        shape->endian = endian;
}

raw_shape raw_shape_from_name(const char *path) {
    const char *name = text_file_name(path);
    raw_shape shape = {0};
    if (!find_dims(name, "xX", true, 3, shape.dims))
        find_dims(name, "_", false, 3, shape.dims);
    while (*name) {
        char word[NAME_MAX + 1] = "";
        for (size_t i = 0; i < NAME_MAX && (is_letter(*name) || is_digit(*name)); i++)
            word[i] = *name++;
        read_word(word, &shape);
        name += *name != '\0';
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

enum { LARGEST_SIDECAR = 1 << 20, MAX_SIDECARS_ASKED = 256 };

static bool is_value_of_key(const char *text, const char *name) {
    for (const char *at = text; *name && (at = strcasestr(at, name)); at++) {
        const char *before = at;
        while (before > text && strchr(" \t\"", before[-1]))
            before--;
        if (before > text && strchr(":=/\\", before[-1]) && strchr(" \t\r\n\"", at[strlen(name)]))
            return true;
    }
    return false;
}

/* Empties `sidecar` unless it names the data file, as one that cannot be read as text does not. */
static vxm_status keep_if_it_names(char *sidecar, const char *path, vxm_report *report) {
    char *text = NULL;
    const vxm_status status = input_read_text(sidecar, LARGEST_SIDECAR, &text, NULL);
    if (status != VXM_OK || !is_value_of_key(text, text_file_name(path)))
        *sidecar = '\0';
    free(text);
    return status == VXM_ERROR_MEMORY ? FAIL_OUT_OF_MEMORY(report) : VXM_OK;
}

/* The one header in the folder that names the file. */
static vxm_status find_only_sidecar(DIR *folder, const char *path, char found[PATH_MAX],
                                    vxm_report *report) {
    int asked = 0, matches = 0;
    for (const struct dirent *entry; asked < MAX_SIDECARS_ASKED && (entry = readdir(folder));) {
        char sidecar[PATH_MAX];
        if (!path_has_ending(entry->d_name, ".nhdr|.mhd|.dat") ||
            !path_beside(path, entry->d_name, sidecar))
            continue;
        asked++;
        TRY(keep_if_it_names(sidecar, path, report));
        if (*sidecar && matches++ == 0)
            memcpy(found, sidecar, PATH_MAX);
    }
    if (matches != 1)
        *found = '\0';
    return VXM_OK;
}

vxm_status find_sidecar(const char *path, bool any_name, char found[PATH_MAX], vxm_report *report) {
    static const char *const endings[] = {".nhdr", ".mhd", ".dat"};
    *found = '\0';
    for (size_t i = 0; i < COUNT_OF(endings) && !*found; i++) {
        TRY(find_with_ending(path, endings[i], found, report));
        TRY(keep_if_it_names(found, path, report));
    }
    if (!*found && path_has_ending(path, ".img"))
        TRY(find_with_ending(path, ".hdr", found, report));
    DIR *folder = NULL;
    if (any_name && !*found)
        TRY(open_folder_of(path, &folder, report));
    if (!folder)
        return VXM_OK;
    const vxm_status status = find_only_sidecar(folder, path, found, report);
    closedir(folder);
    return status;
}
