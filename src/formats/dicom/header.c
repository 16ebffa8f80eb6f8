#include "formats/dicom/header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "formats/dicom/pixel_data.h"

enum {
    TAG_VALUE_TABLE = 0x00283000,
    TAG_GRID_OFFSETS = 0x3004000c,
    TAG_IMAGE_GROUPS = 0x52009230,
    MAX_NESTING = 32,
};

typedef enum {
    AS_TEXT,
    AS_SHORT,   /* US, into an int */
    AS_BINARY,  /* US, UL or FD, into a double */
    AS_NUMBERS, /* DS or IS, into doubles */
    AS_HINT,    /* one DS or IS, which may be malformed without harm */
} value_kind;

typedef struct {
    uint32_t tag;
    value_kind kind;
    bool of_image;
    size_t offset, size;
} attribute;

#define FIELD(type, field) offsetof(type, field), sizeof((type *)NULL)->field
#define OF_FILE(field) false, FIELD(dicom_file, field)
#define OF_IMAGE(field) true, FIELD(dicom_image, field)

static const attribute ATTRIBUTES[] = {
    {0x00020002, AS_TEXT, OF_FILE(object_class)},
    {0x00020010, AS_TEXT, OF_FILE(syntax)},
    {0x00080008, AS_TEXT, OF_IMAGE(type)},
    {0x00080016, AS_TEXT, OF_FILE(object_class)},
    {0x00080018, AS_TEXT, OF_FILE(object_uid)},
    {0x00080060, AS_TEXT, OF_FILE(modality)},
    {0x0008103e, AS_TEXT, OF_FILE(description)},
    {0x00089208, AS_TEXT, OF_IMAGE(type)}, /* Complex Image Component */
    {0x00180050, AS_HINT, OF_IMAGE(thickness)},
    {0x00180086, AS_HINT, OF_IMAGE(labels[LABEL_ECHO])},
    {0x00180088, AS_HINT, OF_IMAGE(slice_spacing)},
    {0x00181060, AS_HINT, OF_IMAGE(labels[LABEL_TRIGGER])},
    {0x00181164, AS_NUMBERS, OF_IMAGE(pixel_spacing)}, /* of the imager; Pixel Spacing wins */
    {0x00189082, AS_BINARY, OF_IMAGE(labels[LABEL_ECHO])},
    {0x0020000e, AS_TEXT, OF_FILE(series_uid)},
    {0x00200011, AS_HINT, OF_FILE(series_number)},
    {0x00200012, AS_HINT, OF_IMAGE(labels[LABEL_ACQUISITION])},
    {0x00200013, AS_HINT, OF_FILE(instance_number)},
    {0x00200032, AS_NUMBERS, OF_IMAGE(position)},
    {0x00200037, AS_NUMBERS, OF_IMAGE(orientation)},
    {0x00200100, AS_HINT, OF_IMAGE(labels[LABEL_TIME_POINT])},
    {0x00201041, AS_HINT, OF_IMAGE(location)},
    {0x00209128, AS_BINARY, OF_IMAGE(labels[LABEL_TIME_POINT])},
    {0x00209153, AS_BINARY, OF_IMAGE(labels[LABEL_TRIGGER])},
    {0x00280002, AS_SHORT, OF_FILE(samples)},
    {0x00280004, AS_TEXT, OF_FILE(photometric)},
    {0x00280006, AS_SHORT, OF_FILE(planar)},
    {0x00280008, AS_NUMBERS, OF_FILE(declared_images)},
    {0x00280010, AS_SHORT, OF_FILE(rows)},
    {0x00280011, AS_SHORT, OF_FILE(columns)},
    {0x00280030, AS_NUMBERS, OF_IMAGE(pixel_spacing)},
    {0x00280100, AS_SHORT, OF_FILE(bits_allocated)},
    {0x00280101, AS_SHORT, OF_FILE(bits_stored)},
    {0x00280102, AS_SHORT, OF_FILE(high_bit)},
    {0x00280103, AS_SHORT, OF_FILE(is_signed)},
    {0x00281052, AS_NUMBERS, OF_IMAGE(intercept)},
    {0x00281053, AS_NUMBERS, OF_IMAGE(slope)},
    {0x00541300, AS_HINT, OF_IMAGE(labels[LABEL_TRIGGER])}, /* a PET frame's time */
    {0x0062000b, AS_BINARY, OF_IMAGE(segment)},
};

/* The sequences that describe this file's images. Others hold the same tags about other images. */
static const uint32_t OWN_SEQUENCES[] = {
    0x00189114, /* MR Echo */
    0x00189118, /* Cardiac Synchronization */
    0x00189226, /* MR Image Frame Type */
    0x00209111, /* Frame Content */
    0x00209113, /* Plane Position */
    0x00209116, /* Plane Orientation */
    0x00289110, /* Pixel Measures */
    0x00289145, /* Pixel Value Transformation */
    0x00540022, /* Detector Information, in nuclear medicine */
    0x0062000a, /* Segment Identification */
    0x52009229, /* Shared Functional Groups */
    TAG_IMAGE_GROUPS,
};

typedef struct {
    dicom_cursor cursor;
    dicom_file *file;
    dicom_image common; /* what all the images share */
    char *grid_offsets; /* the text of a dose grid's slice offsets */
    vxm_report *report;
} header_walk;

/* A sequence, or one of its items, that the walk is inside. */
typedef struct {
    uint32_t tag;
    uint64_t end; /* UINT64_MAX if a delimiter ends it */
    element_syntax syntax;
    dicom_image *image; /* takes the attributes in here; NULL if they are of no concern */
} container;

/* A backslash parts the values, so a comma can only be a decimal one. */
static bool next_decimal(char **text, double *value) {
    for (char *c = *text; *c && *c != '\\'; c++)
        if (*c == ',')
            *c = '.';
    const char *rest = *text;
    if (!text_read_number(&rest, value) || !(fabs(*value) < 1e30))
        return false;
    const bool whole = text_skip_one_of(&rest, "\\") || *rest == '\0';
    *text += rest - *text;
    return whole;
}

static vxm_status store_numbers(const attribute *wanted, char *text, double *field,
                                vxm_report *report) {
    if (text[strspn(text, " \\")] == '\0')
        return VXM_OK;
    double values[6];
    const size_t count = wanted->size / sizeof *values;
    char *rest = text;
    size_t found = 0;
    while (found < count && next_decimal(&rest, &values[found]))
        found++;
    if (found == count)
        memcpy(field, values, wanted->size);
    else if (wanted->kind != AS_HINT)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its attribute (%04X,%04X) is \"%s\", which is not %zu number%s; correct it or "
                    "export the file again",
                    wanted->tag >> 16, wanted->tag & 0xffff, text, count, count > 1 ? "s" : "");
    return VXM_OK;
}

static void store_text(const char *text, char *field, size_t size) {
    text += strspn(text, " ");
    size_t length = min_size(strcspn(text, "\r\n"), size - 1);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    memcpy(field, text, length);
    field[length] = '\0';
}

static vxm_status read_attribute(header_walk *walk, const attribute *wanted, uint32_t length,
                                 const container *inside) {
    char text[256] = {0};
    const size_t kept = min_size(length, sizeof text - 1);
    TRY(cursor_read(&walk->cursor, text, kept, walk->report));
    TRY(cursor_skip(&walk->cursor, length - kept, walk->report));
    void *field = (wanted->of_image ? (char *)inside->image : (char *)walk->file) + wanted->offset;
    const uint64_t bits =
        unsigned_at((const uint8_t *)text, min_size(length, 8), inside->syntax.endian);
    if (wanted->kind == AS_NUMBERS || wanted->kind == AS_HINT)
        return store_numbers(wanted, text, field, walk->report);
    if (wanted->kind == AS_TEXT)
        store_text(text, field, wanted->size);
    else if (wanted->kind == AS_SHORT && length > 0)
        *(int *)field = (uint16_t)bits;
    else if (wanted->kind == AS_BINARY && length == sizeof(double))
        memcpy(field, &bits, sizeof(double));
    else if (wanted->kind == AS_BINARY && length > 0)
        *(double *)field = (double)bits;
    return VXM_OK;
}

static vxm_status read_grid_offsets(header_walk *walk, uint32_t length) {
    const size_t kept = min_size(length, 17 * MAX_FILE_IMAGES);
    free(walk->grid_offsets);
    walk->grid_offsets = calloc(kept + 1, 1);
    if (!walk->grid_offsets)
        return FAIL_OUT_OF_MEMORY(walk->report);
    TRY(cursor_read(&walk->cursor, walk->grid_offsets, kept, walk->report));
    return cursor_skip(&walk->cursor, length - kept, walk->report);
}

static vxm_status read_value(header_walk *walk, const dicom_element *element,
                             const container *inside, bool top_level) {
    if (top_level && element->tag == TAG_GRID_OFFSETS && element->length > 0)
        return read_grid_offsets(walk, element->length);
    for (size_t i = 0; inside->image && i < COUNT_OF(ATTRIBUTES); i++)
        if (ATTRIBUTES[i].tag == element->tag && (top_level || ATTRIBUTES[i].of_image))
            return read_attribute(walk, &ATTRIBUTES[i], element->length, inside);
    return cursor_skip(&walk->cursor, element->length, walk->report);
}

static bool is_own_sequence(uint32_t tag) {
    for (size_t i = 0; i < COUNT_OF(OWN_SEQUENCES); i++)
        if (OWN_SEQUENCES[i] == tag)
            return true;
    return false;
}

/* Opens, as `inner`, the sequence or the item that `element` starts at the given depth. */
static vxm_status enter(header_walk *walk, const dicom_element *element, int depth,
                        const container *outer, container *inner) {
    const bool is_item = element->tag == TAG_ITEM;
    *inner = (container){.tag = element->tag,
                         .end = element->length == UNDEFINED_LENGTH
                                    ? UINT64_MAX
                                    : walk->cursor.position + element->length,
                         .syntax = strcmp(element->vr, "UN") == 0 ? IMPLICIT_LITTLE : outer->syntax,
                         .image = is_item || is_own_sequence(element->tag) ? outer->image : NULL};
    if (is_item && depth == 1 && outer->tag == TAG_IMAGE_GROUPS) {
        TRY(dicom_file_add_image(walk->file, &walk->common, walk->report));
        inner->image = &walk->file->images[walk->file->image_count - 1];
    }
    return VXM_OK;
}

/* Stops at the value of the pixel data, whose element it gives. */
static vxm_status walk_data_set(header_walk *walk, element_syntax syntax, dicom_element *element) {
    container nest[MAX_NESTING] = {{.end = UINT64_MAX, .syntax = syntax, .image = &walk->common}};
    for (int depth = 0;;) {
        while (depth > 0 && walk->cursor.position >= nest[depth].end)
            depth--;
        const container *inside = &nest[depth];
        const uint8_t *more;
        TRY(cursor_peek(&walk->cursor, 1, &more, walk->report));
        if (!more && depth == 0)
            return FAIL(walk->report, VXM_ERROR_FORMAT,
                        "it holds no pixels: it is cut short, or a report or a plan rather than an "
                        "image; copy it again or name an image");
        TRY(element_read(&walk->cursor, inside->syntax, element, walk->report));
        if (depth == 0 && is_pixel_data(element->tag))
            return VXM_OK;
        walk->file->has_value_table |= depth == 0 && element->tag == TAG_VALUE_TABLE;

        const bool delimited = element->length == UNDEFINED_LENGTH;
        if (element->tag == TAG_ITEM_END || element->tag == TAG_SEQUENCE_END) {
            depth -= depth > 0 && inside->end == UINT64_MAX;
        } else if (!delimited && !(inside->image &&
                                   (element->tag == TAG_ITEM || is_own_sequence(element->tag)))) {
            TRY(read_value(walk, element, inside, depth == 0));
        } else if (depth + 1 < MAX_NESTING) {
            TRY(enter(walk, element, depth, inside, &nest[depth + 1]));
            depth++;
        } else {
            return FAIL(walk->report, VXM_ERROR_FORMAT,
                        "its sequences nest more than %d deep; export it again", MAX_NESTING / 2);
        }
        if (element->tag == 0 && element->length == 0 && depth == 0)
            return FAIL(walk->report, VXM_ERROR_FORMAT,
                        "it is corrupt: zeros stand at byte %" PRIu64 "; copy or export it again",
                        walk->cursor.position - 8);
    }
}

/* Reads group 2, which is never deflated or big-endian, and gives the syntax of the rest. */
static vxm_status read_file_meta(header_walk *walk, element_syntax *syntax) {
    dicom_cursor *cursor = &walk->cursor;
    const uint8_t *next;
    TRY(cursor_peek(cursor, PREAMBLE_SIZE, &next, walk->report));
    if (next && has_preamble(next, PREAMBLE_SIZE))
        TRY(cursor_skip(cursor, PREAMBLE_SIZE, walk->report));
    for (;;) {
        TRY(cursor_peek(cursor, 8, &next, walk->report));
        if (!next || unsigned_at(next, 2, VXM_LITTLE_ENDIAN) != 2)
            break;
        const container meta = {.syntax = syntax_of(next), .image = &walk->common};
        dicom_element element;
        TRY(element_read(cursor, meta.syntax, &element, walk->report));
        TRY(read_value(walk, &element, &meta, true));
    }
    if (strcmp(walk->file->syntax, "1.2.840.10008.1.2.1.99") == 0) {
        walk->file->deflated_from = cursor->position;
        TRY(cursor_begin_inflating(cursor, walk->report));
        TRY(cursor_peek(cursor, 8, &next, walk->report));
    }
    *syntax = next ? syntax_of(next) : IMPLICIT_LITTLE;
    return VXM_OK;
}

/* Without functional groups, a file gives the position of its first image alone. */
static vxm_status place_later_images(header_walk *walk) {
    const dicom_image *common = &walk->common;
    double normal[3], first = 0;
    cross3(common->orientation, common->orientation + 3, normal);
    char *rest = walk->grid_offsets;
    for (size_t i = 0; i < walk->file->image_count; i++) {
        double offset = i > 0 ? (double)i * dicom_declared_spacing(common) : 0;
        if (rest && !next_decimal(&rest, &offset))
            return FAIL(walk->report, VXM_ERROR_FORMAT,
                        "its Grid Frame Offset Vector lacks slice %zu; export it again", i);
        first = i == 0 ? offset : first;
        dicom_image *image = &walk->file->images[i];
        image->location = rest ? offset : NAN;
        for (int axis = 0; axis < 3; axis++)
            image->position[axis] += (offset - first) * normal[axis];
    }
    return VXM_OK;
}

static vxm_status walk_file(header_walk *walk) {
    element_syntax syntax;
    dicom_element pixels;
    TRY(read_file_meta(walk, &syntax));
    TRY(walk_data_set(walk, syntax, &pixels));
    const bool has_groups = walk->file->image_count > 0;
    walk->file->endian = syntax.endian;
    TRY(pixel_data_locate(&walk->cursor, &pixels, &walk->common, walk->file, walk->report));
    return !has_groups && walk->file->image_count > 1 ? place_later_images(walk) : VXM_OK;
}

vxm_status dicom_file_read(dicom_file *file, vxm_report *report) {
    header_walk walk = {.file = file, .common = {.file = file}, .report = report};
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++) {
        const attribute *each = &ATTRIBUTES[i];
        void *field = (each->of_image ? (char *)&walk.common : (char *)file) + each->offset;
        for (size_t k = 0; each->kind >= AS_BINARY && k < each->size / sizeof(double); k++)
            ((double *)field)[k] = NAN;
    }
    TRY(cursor_open(&walk.cursor, file->path, report));
    file->identity = walk.cursor.file.identity;
    const vxm_status status = walk_file(&walk);
    cursor_close(&walk.cursor);
    free(walk.grid_offsets);
    if (status != VXM_OK)
        dicom_file_free(file);
    return status;
}
