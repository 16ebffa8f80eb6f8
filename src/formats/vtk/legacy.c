/* VTK's legacy format, where it holds STRUCTURED_POINTS. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/data/text_header.h"
#include "formats/vtk/image.h"

enum { MOST_WORDS = 5, WORD_SIZE = 64, MOST_LINES = 1 << 20 };

typedef struct {
    stream *in;
    vtk_image *image;
    bool binary;
    enum { OF_DATASET, ON_POINTS, ON_CELLS } section;
    int lines;
    char chars[HEADER_LINE_SIZE];
    const char *line, *rest; /* the current line, whole and after its first word */
    char words[MOST_WORDS][WORD_SIZE];
} legacy_file;

/* False at the end. */
static bool next_line(legacy_file *file, bool may_be_blank) {
    do
        file->line = header_line(file->in, file->chars);
    while (++file->lines < MOST_LINES && file->line && !may_be_blank &&
           (!*file->line || *file->line == '#'));
    if (file->lines >= MOST_LINES)
        return STREAM_FAIL(file->in, VXM_ERROR_FORMAT,
                           "it has more than the limit of %d lines of keywords; check the file",
                           MOST_LINES);
    const char *cursor = file->line ? file->line : "";
    for (int i = 0; i < MOST_WORDS; i++) {
        next_word(&cursor, file->words[i], WORD_SIZE);
        file->rest = i == 0 ? cursor : file->rest;
    }
    return file->line != NULL;
}

static bool starts_with(const legacy_file *file, const char *keywords) {
    return word_is_among(file->words[0], keywords);
}

static vxm_status fail_line(const legacy_file *file, const char *expected) {
    if (!file->line)
        return stream_fail_short(file->in, "its header");
    return FAIL(
        file->in->report, VXM_ERROR_FORMAT,
        "it has the line \"%.80s\" where %s is expected; correct it, or copy the file again",
        file->line, expected);
}

static vxm_status read_count(const legacy_file *file, int word, double most, double *count) {
    if (!parse_numbers(file->words[word], 1, count) || !(*count >= 0 && *count <= most) ||
        *count != floor(*count))
        return fail_line(file, "a count within the limits");
    return VXM_OK;
}

static vxm_status skip_values(legacy_file *file, element_type element, double count) {
    stream *in = file->in;
    const double bytes = file->binary ? count * (double)element_size(element) : count;
    if (bytes > (double)stream_most_left(in))
        return stream_fail_short(in, "its list of values");
    if (file->binary)
        return stream_skip(in, (uint64_t)bytes) == (uint64_t)bytes
                   ? VXM_OK
                   : stream_fail_short(in, "its list of values");
    for (uint64_t left = (uint64_t)count; left > 0; left--) {
        int byte;
        while ((byte = stream_byte(in)) >= 0 && byte <= ' ') {
        }
        if (byte < 0)
            return stream_fail_short(in, "its list of values");
        while (stream_peek(in) > ' ')
            stream_consume(in, 1);
    }
    return VXM_OK;
}

static double tuple_count(const legacy_file *file) {
    double count = 1;
    for (int axis = 0; axis < 3; axis++)
        count *= (double)vtk_axis_size(file->image->points[axis], file->section == ON_CELLS);
    return count;
}

/* Records the values that come next, if there is one tuple for each point or cell. */
static vxm_status read_array(legacy_file *file, vtk_array array, double tuples) {
    array.on_cells = file->section == ON_CELLS;
    array.source = (data_source){.unwrap = true,
                                 .start = file->in->position,
                                 .encoding = file->binary ? ENCODING_RAW : ENCODING_TEXT,
                                 .surplus = SURPLUS_EXPECTED};
    if (file->section != OF_DATASET && tuples == tuple_count(file) && array.components > 0)
        TRY(vtk_image_add(file->image, &array, file->in->report));
    return skip_values(file, array.element, tuples * array.components);
}

/* From the words at those places of the line. Without a place, `array` keeps what it has. */
static vxm_status describe_array(const legacy_file *file, int name, int type, int components,
                                 vtk_array *array) {
    memcpy(array->name, file->words[name], sizeof array->name);
    double count = array->components;
    if (components > 0 && *file->words[components])
        TRY(read_count(file, components, MAX_VTK_COMPONENTS, &count));
    array->components = (int)count;
    if (type > 0)
        array->element = element_named(file->words[type]);
    return array->element ? VXM_OK : fail_line(file, "a type of integer or of float");
}

static vxm_status skip_metadata(legacy_file *file) {
    while (next_line(file, true) && *file->line) {
    }
    return file->in->status;
}

/* Each string is a line, or follows its length, whose first two bits say how wide that is. */
static vxm_status skip_strings(legacy_file *file, double count) {
    for (uint64_t left = (uint64_t)count; left > 0; left--) {
        const int first = stream_peek(file->in);
        if (first < 0)
            return stream_fail_short(file->in, "its list of strings");
        if (!file->binary) {
            next_line(file, true);
            continue;
        }
        uint8_t bytes[8] = {0};
        const size_t width = (size_t)8 >> (first >> 6);
        stream_read(file->in, bytes, width);
        bytes[0] &= 0x3f;
        stream_skip(file->in, unsigned_at(bytes, width, VXM_BIG_ENDIAN));
    }
    return VXM_OK;
}

static vxm_status read_field(legacy_file *file) {
    double arrays, tuples;
    TRY(read_count(file, 2, MAX_VTK_ARRAYS, &arrays));
    for (int left = (int)arrays; left > 0; left--) {
        if (next_line(file, false) && starts_with(file, "METADATA")) {
            TRY(skip_metadata(file));
            next_line(file, false);
        }
        if (starts_with(file, "NULL_ARRAY"))
            continue;
        const bool is_text = word_is_among(file->words[3], "string|utf8_string");
        vtk_array array = {.element = VXM_UINT8};
        TRY(read_count(file, 2, 0x1p44, &tuples));
        TRY(describe_array(file, 0, is_text ? 0 : 3, 1, &array));
        TRY(is_text ? skip_strings(file, tuples * array.components)
                    : read_array(file, array, tuples));
    }
    return VXM_OK;
}

/* The line should be there, but some writers leave it out. */
static void skip_table_name(legacy_file *file) {
    char next[48];
    const size_t length = stream_peek_text(file->in, next, sizeof next);
    const char *word = next + strspn(next, " \t\r\n");
    const bool at_window_end =
        length + 1 < sizeof next && strncasecmp(word, "LOOKUP_TABLE", strlen(word)) == 0 && *word;
    if (at_window_end || strncasecmp(word, "LOOKUP_TABLE", 12) == 0)
        next_line(file, false);
}

static vxm_status read_attribute(legacy_file *file) {
    static const struct {
        const char *keywords;
        int type_word, components_word, components;
    } kinds[] = {
        {"SCALARS", 2, 3, 1},
        {"COLOR_SCALARS", 0, 2, 1},
        {"VECTORS|NORMALS", 2, 0, 3},
        {"TEXTURE_COORDINATES", 3, 2, 1},
        {"TENSORS", 2, 0, 9},
        {"TENSORS6", 2, 0, 6},
        {"GLOBAL_IDS|PEDIGREE_IDS|EDGE_FLAGS", 2, 0, 1},
    };
    const element_type color = file->binary ? VXM_UINT8 : VXM_FLOAT32;
    if (starts_with(file, "LOOKUP_TABLE")) {
        double colors;
        TRY(read_count(file, 2, 0x1p44, &colors));
        return skip_values(file, color, 4 * colors);
    }
    for (size_t i = 0; i < COUNT_OF(kinds) && file->section != OF_DATASET; i++) {
        if (!starts_with(file, kinds[i].keywords))
            continue;
        vtk_array array = {.element = color, .components = kinds[i].components, .active = i < 2};
        TRY(describe_array(file, 1, kinds[i].type_word, kinds[i].components_word, &array));
        if (starts_with(file, "SCALARS"))
            skip_table_name(file);
        return read_array(file, array, tuple_count(file));
    }
    return fail_line(file, "a keyword such as DIMENSIONS, POINT_DATA or SCALARS");
}

static vxm_status read_dimensions(legacy_file *file) {
    for (int axis = 0; axis < 3; axis++) {
        double count;
        TRY(read_count(file, 1 + axis, 0x1p44, &count));
        file->image->points[axis] = (int64_t)count;
    }
    return VXM_OK;
}

static vxm_status read_extent(legacy_file *file) {
    double extent[6];
    if (!parse_numbers(file->rest, 6, extent) || !vtk_image_set_extent(file->image, extent))
        return fail_line(file, "one with six whole numbers");
    return VXM_OK;
}

static vxm_status begin_section(legacy_file *file) {
    double count;
    file->section = starts_with(file, "CELL_DATA") ? ON_CELLS : ON_POINTS;
    TRY(read_count(file, 1, 0x1p53, &count));
    return count == tuple_count(file) ? VXM_OK
                                      : fail_line(file, "a count that fits its DIMENSIONS");
}

static vxm_status read_keyword(legacy_file *file) {
    vtk_image *image = file->image;
    if (starts_with(file, "SPACING|ASPECT_RATIO|ORIGIN"))
        return parse_numbers(file->rest, 3,
                             starts_with(file, "ORIGIN") ? image->origin : image->spacing)
                   ? VXM_OK
                   : fail_line(file, "one with three numbers");
    if (starts_with(file, "DIRECTION"))
        return parse_numbers(file->rest, 9, image->direction)
                   ? VXM_OK
                   : fail_line(file, "one with nine numbers");
    if (starts_with(file, "DIMENSIONS") && file->section == OF_DATASET)
        return read_dimensions(file);
    if (starts_with(file, "EXTENT") && file->section == OF_DATASET)
        return read_extent(file);
    if (starts_with(file, "POINT_DATA|CELL_DATA"))
        return begin_section(file);
    if (starts_with(file, "METADATA"))
        return skip_metadata(file);
    return starts_with(file, "FIELD") ? read_field(file) : read_attribute(file);
}

static vxm_status read_preamble(legacy_file *file) {
    while (next_line(file, true) && !*file->line) {
    }
    if (!file->line || !strcasestr(file->line, "DataFile"))
        return fail_line(file, "\"# vtk DataFile Version\"");
    next_line(file, true); /* the title */
    if (next_line(file, false) && !starts_with(file, "ASCII|BINARY"))
        next_line(file, false); /* blank lines came before the title */
    if (!starts_with(file, "ASCII|BINARY"))
        return fail_line(file, "ASCII or BINARY");
    file->binary = starts_with(file, "BINARY");
    if (!next_line(file, false) || !starts_with(file, "DATASET"))
        return fail_line(file, "DATASET");
    if (!word_is_among(file->words[1], "STRUCTURED_POINTS"))
        return FAIL(file->in->report, VXM_ERROR_FORMAT,
                    "it holds %s, not the STRUCTURED_POINTS of a volume; apply ParaView's Resample "
                    "To Image, and save that",
                    file->words[1]);
    return VXM_OK;
}

static vxm_status read_legacy(const read_request *request, stream *in, stored_volume *stored) {
    legacy_file file = {.in = in, .image = vtk_image_create()};
    if (!file.image)
        return FAIL_OUT_OF_MEMORY(request->report);
    file.image->endian = VXM_BIG_ENDIAN;
    vxm_status status = read_preamble(&file);
    while (status == VXM_OK && next_line(&file, false))
        status = read_keyword(&file);
    if (status == VXM_OK)
        status = in->status ? in->status : vtk_image_read(request, file.image, stored);
    free(file.image);
    return status;
}

static bool starts_like_vtk(const format_probe *probe) {
    const char *text = probe_text(probe);
    return text_skip_one_of(&text, "#") && strncasecmp(text, "vtk DataFile", 12) == 0;
}

const volume_format VTK_FORMAT = {
    .name = "vtk",
    .matches_content = starts_like_vtk,
    .endings = ".vtk",
    .read_stream = read_legacy,
};
