/* The attributes that matter, and a walk through a file's elements as far as its pixel data. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/numbers.h"
#include "base/report.h"
#include "formats/dicom/file.h"

enum {
    TAG_SEGMENTS = 0x00620002,
    TAG_IMAGE_GROUPS = 0x52009230,
    MAX_NESTING = 32,
    CREATOR_BLOCKS = 16
};

typedef enum {
    AS_SEQUENCE, /* describes this file's images; others hold the same tags about other images */
    AS_TEXT,
    AS_INT,
    AS_NUMBERS,
    AS_HINT, /* numbers that may be malformed without harm */
    AS_LIST, /* as many numbers as there are */
    AS_VECTOR,
    AS_LUT_DATA,
    AS_CSA,
} value_kind;

typedef struct {
    uint32_t tag; /* a private one as if its block were the first */
    char vr[3];   /* for a file that does not say */
    value_kind kind;
    enum { IN_FILE, IN_IMAGE, IN_SEGMENT } owner;
    size_t offset, size;
    const char *creator; /* of a private tag */
} attribute;

#define FIELD(type, field) .offset = offsetof(type, field), .size = sizeof((type *)NULL)->field
#define OF_FILE(field) FIELD(dicom_file, field)
#define OF_IMAGE(field) .owner = IN_IMAGE, FIELD(dicom_image, field)
#define OF_SEGMENT(field) .owner = IN_SEGMENT, FIELD(dicom_segment, field)
#define KEY(name) AS_HINT, OF_IMAGE(keys[KEY_##name])
#define SEQUENCE "SQ", .kind = AS_SEQUENCE
#define VECTOR(index) AS_VECTOR, .offset = (index)

static const char SIEMENS[] = "SIEMENS MR HEADER", GE_ACQUISITION[] = "GEMS_ACQU_01",
                  GE_PARAMETERS[] = "GEMS_PARM_01", PHILIPS[] = "Philips Imaging DD 001",
                  PHILIPS_MR[] = "Philips MR Imaging DD 001", UIH[] = "Image Private Header";

/* In the order of their tags. Where two fill one field, the later in the file wins. */
static const attribute ATTRIBUTES[] = {
    {0x00020002, "UI", AS_TEXT, OF_FILE(object_class)},
    {0x00020010, "UI", AS_TEXT, OF_FILE(syntax)},
    {0x00080005, "CS", AS_TEXT, OF_FILE(character_set)},
    {0x00080008, "CS", AS_TEXT, OF_IMAGE(type)},
    {0x00080016, "UI", AS_TEXT, OF_FILE(object_class)},
    {0x00080018, "UI", AS_TEXT, OF_FILE(object_uid)},
    {0x00080022, "DA", KEY(DATE)},
    {0x0008002a, "DT", KEY(CLOCK)},
    {0x00080032, "TM", KEY(CLOCK)},
    {0x00080060, "CS", AS_TEXT, OF_FILE(modality)},
    {0x0008103e, "LO", AS_TEXT, OF_FILE(description)},
    {0x00089007, "CS", AS_TEXT, OF_IMAGE(type)},
    {0x00089208, "CS", AS_TEXT, OF_IMAGE(component)},
    {0x00180050, "DS", AS_HINT, OF_IMAGE(thickness)},
    {0x00180081, "DS", KEY(ECHO_TIME)},
    {0x00180082, "DS", KEY(INVERSION_TIME)},
    {0x00180086, "IS", KEY(ECHO)},
    {0x00180088, "DS", AS_HINT, OF_IMAGE(slice_spacing)},
    {0x00181060, "DS", KEY(TRIGGER_TIME)},
    {0x00181081, "IS", KEY(RR_INTERVAL)},
    {0x00181164, "DS", AS_NUMBERS, OF_IMAGE(pixel_spacing)}, /* of the imager */
    {0x00181314, "DS", KEY(FLIP_ANGLE)},
    {0x00182005, "DS", VECTOR(VECTOR_OFFSET)}, /* Slice Location */
    {0x00189074, "DT", KEY(CLOCK)},
    {0x00189076, SEQUENCE}, /* Diffusion Gradient Direction */
    {0x00189079, "FD", KEY(INVERSION_TIME)},
    {0x00189082, "FD", KEY(ECHO_TIME)},
    {0x00189087, "FD", KEY(B_VALUE)},
    {0x00189089, "FD", AS_HINT, OF_IMAGE(gradient)},
    {0x00189112, SEQUENCE}, /* MR Timing and Related Parameters */
    {0x00189114, SEQUENCE}, /* MR Echo */
    {0x00189115, SEQUENCE}, /* MR Modifier */
    {0x00189117, SEQUENCE}, /* MR Diffusion */
    {0x00189118, SEQUENCE}, /* Cardiac Synchronization */
    {0x00189151, "DT", KEY(CLOCK)},
    {0x00189226, SEQUENCE}, /* MR Image Frame Type */
    {0x00189807, SEQUENCE}, /* Image Data Type, of ultrasound */
    {0x00189808, "CS", AS_TEXT, OF_IMAGE(type)},
    {0x0019100a, "US", AS_HINT, OF_FILE(mosaic.slices), SIEMENS},
    {0x0019100c, "IS", KEY(B_VALUE), SIEMENS},
    {0x0019100e, "FD", AS_HINT, OF_IMAGE(gradient), SIEMENS},
    {0x001910bb, "DS", AS_HINT, OF_IMAGE(gradient[0]), GE_ACQUISITION},
    {0x001910bc, "DS", AS_HINT, OF_IMAGE(gradient[1]), GE_ACQUISITION},
    {0x001910bd, "DS", AS_HINT, OF_IMAGE(gradient[2]), GE_ACQUISITION},
    {0x0020000e, "UI", AS_TEXT, OF_FILE(series_uid)},
    {0x00200011, "IS", AS_HINT, OF_FILE(series_number)},
    {0x00200012, "IS", KEY(ACQUISITION)},
    {0x00200013, "IS", KEY(INSTANCE)},
    {0x00200032, "DS", AS_NUMBERS, OF_IMAGE(position)},
    {0x00200037, "DS", AS_NUMBERS, OF_IMAGE(orientation)},
    {0x00200100, "IS", KEY(TIME_POINT)},
    {0x00201041, "DS", AS_HINT, OF_IMAGE(location)},
    {0x00209057, "UL", AS_HINT, OF_IMAGE(stack_position)},
    {0x00209111, SEQUENCE}, /* Frame Content */
    {0x00209113, SEQUENCE}, /* Plane Position */
    {0x00209116, SEQUENCE}, /* Plane Orientation */
    {0x00209128, "UL", KEY(TIME_POINT)},
    {0x00209153, "FD", KEY(TRIGGER_TIME)},
    {0x00209156, "US", KEY(ACQUISITION)},
    {0x00209157, "UL", AS_LIST, OF_IMAGE(keys)},
    {0x00209241, "FL", KEY(CARDIAC_PHASE)},
    {0x00209245, "FL", KEY(RESPIRATORY_PHASE)},
    {0x00209253, SEQUENCE}, /* Respiratory Synchronization */
    {0x00209255, "FD", KEY(RESPIRATORY_PHASE)},
    {0x00209301, "FD", AS_HINT, OF_IMAGE(volume_position)},
    {0x00209302, "FD", AS_HINT, OF_IMAGE(volume_orientation)},
    {0x0020930d, "FD", KEY(TIME_OFFSET)},
    {0x0020930e, SEQUENCE}, /* Plane Position (Volume) */
    {0x0020930f, SEQUENCE}, /* Plane Orientation (Volume) */
    {0x00209310, SEQUENCE}, /* Temporal Position */
    {0x00280002, "US", AS_INT, OF_FILE(samples)},
    {0x00280004, "CS", AS_TEXT, OF_FILE(photometric)},
    {0x00280006, "US", AS_INT, OF_FILE(planar)},
    {0x00280008, "IS", AS_NUMBERS, OF_FILE(declared_images)},
    {0x00280010, "US", AS_INT, OF_FILE(rows)},
    {0x00280011, "US", AS_INT, OF_FILE(columns)},
    {0x00280030, "DS", AS_NUMBERS, OF_IMAGE(pixel_spacing)},
    {0x00280100, "US", AS_INT, OF_FILE(bits_allocated)},
    {0x00280101, "US", AS_INT, OF_FILE(bits_stored)},
    {0x00280102, "US", AS_INT, OF_FILE(high_bit)},
    {0x00280103, "US", AS_INT, OF_FILE(is_signed)},
    {0x00280120, "US", AS_HINT, OF_FILE(padding[0])},
    {0x00280121, "US", AS_HINT, OF_FILE(padding[1])},
    {0x00280122, "FL", AS_HINT, OF_FILE(padding[0])},
    {0x00280123, "FD", AS_HINT, OF_FILE(padding[0])},
    {0x00280124, "FL", AS_HINT, OF_FILE(padding[1])},
    {0x00280125, "FD", AS_HINT, OF_FILE(padding[1])},
    {0x00281052, "DS", AS_NUMBERS, OF_IMAGE(intercept)},
    {0x00281053, "DS", AS_NUMBERS, OF_IMAGE(slope)},
    {0x00281101, "US", AS_HINT, OF_FILE(palette[0].descriptor)},
    {0x00281102, "US", AS_HINT, OF_FILE(palette[1].descriptor)},
    {0x00281103, "US", AS_HINT, OF_FILE(palette[2].descriptor)},
    {0x00281201, "OW", AS_LUT_DATA, OF_FILE(palette[0])},
    {0x00281202, "OW", AS_LUT_DATA, OF_FILE(palette[1])},
    {0x00281203, "OW", AS_LUT_DATA, OF_FILE(palette[2])},
    {0x00283000, SEQUENCE}, /* Modality LUT */
    {0x00283002, "US", AS_HINT, OF_FILE(lut.descriptor)},
    {0x00283006, "OW", AS_LUT_DATA, OF_FILE(lut)},
    {0x00289110, SEQUENCE}, /* Pixel Measures */
    {0x00289145, SEQUENCE}, /* Pixel Value Transformation */
    {0x00291010, "OB", AS_CSA, .creator = "SIEMENS CSA HEADER"},
    {0x0043102f, "SS", KEY(GE_COMPONENT), GE_PARAMETERS},
    {0x00431039, "IS", KEY(B_VALUE), GE_PARAMETERS},
    {0x00540010, "US", VECTOR(0)},            /* Energy Window */
    {0x00540020, "US", VECTOR(1)},            /* Detector */
    {0x00540022, SEQUENCE},                   /* Detector Information */
    {0x00540030, "US", VECTOR(2)},            /* Phase */
    {0x00540050, "US", VECTOR(3)},            /* Rotation */
    {0x00540060, "US", VECTOR(4)},            /* R-R Interval */
    {0x00540070, "US", VECTOR(5)},            /* Time Slot */
    {0x00540080, "US", VECTOR(VECTOR_SLICE)}, /* Slice */
    {0x00540090, "US", VECTOR(VECTOR_SLICE)}, /* Angular View */
    {0x00540100, "US", VECTOR(6)},            /* Time Slice */
    {0x00541300, "DS", KEY(TIME_OFFSET)},     /* Frame Reference Time */
    {0x00541330, "US", KEY(IMAGE_INDEX)},
    {0x00620001, "CS", AS_TEXT, OF_FILE(segmentation_type)},
    {TAG_SEGMENTS, SEQUENCE},
    {0x00620004, "US", AS_HINT, OF_SEGMENT(number)},
    {0x00620005, "LO", AS_TEXT, OF_SEGMENT(label)},
    {0x0062000a, SEQUENCE}, /* Segment Identification */
    {0x0062000b, "US", AS_HINT, OF_IMAGE(segment)},
    {0x0062000d, "US", AS_HINT, OF_SEGMENT(cielab)},
    {0x00620013, "CS", AS_TEXT, OF_FILE(segments_overlap)},
    {0x00651009, "FD", KEY(B_VALUE), UIH},
    {0x00651037, "FD", AS_HINT, OF_IMAGE(gradient), UIH},
    {0x20011003, "FL", KEY(B_VALUE), PHILIPS},
    {0x20011008, "IS", KEY(CARDIAC_PHASE), PHILIPS},
    {0x200510b0, "FL", AS_HINT, OF_IMAGE(gradient[0]), PHILIPS_MR},
    {0x200510b1, "FL", AS_HINT, OF_IMAGE(gradient[1]), PHILIPS_MR},
    {0x200510b2, "FL", AS_HINT, OF_IMAGE(gradient[2]), PHILIPS_MR},
    {0x3004000c, "DS", VECTOR(VECTOR_OFFSET)},       /* Grid Frame Offset */
    {0x3004000e, "DS", AS_NUMBERS, OF_IMAGE(slope)}, /* Dose Grid Scaling */
    {0x52009229, SEQUENCE},                          /* Shared Functional Groups */
    {TAG_IMAGE_GROUPS, SEQUENCE},
};

typedef struct {
    dicom_cursor cursor;
    dicom_file *file;
    dicom_image common; /* what all the images share */
    frame_vector vectors[VECTOR_COUNT];
    struct {
        uint32_t group;
        char name[32];
    } creators[CREATOR_BLOCKS]; /* who has reserved each block of private tags */
    vxm_report *report;
} header_walk;

/* A sequence, or one of its items, that the walk is inside. */
typedef struct {
    uint32_t tag;
    uint64_t end; /* UINT64_MAX if a delimiter ends it */
    element_syntax syntax;
    dicom_image *image;     /* takes the attributes in here; NULL if they are of no concern */
    dicom_segment *segment; /* likewise */
} container;

static int compare_tag(const void *tag, const void *entry) {
    const uint32_t a = *(const uint32_t *)tag, b = ((const attribute *)entry)->tag;
    return (a > b) - (a < b);
}

/* NULL if the tag is of no concern. Anonymisers may drop the creator of a private block. */
static const attribute *find_attribute(const header_walk *walk, uint32_t tag) {
    const uint32_t group = tag >> 16, block = (tag >> 8 & 0xff) - 0x10;
    const uint32_t usual = group % 2 ? (tag & 0xffff00ff) | 0x1000 : tag;
    const attribute *found =
        bsearch(&usual, ATTRIBUTES, COUNT_OF(ATTRIBUTES), sizeof *found, compare_tag);
    if (!found || !found->creator)
        return found;
    if (block >= CREATOR_BLOCKS || walk->creators[block].group != group)
        return block == 0 ? found : NULL;
    return strcasecmp(walk->creators[block].name, found->creator) == 0 ? found : NULL;
}

static void store_text(const char *text, char *field, size_t size) {
    text += strspn(text, " ");
    size_t length = min_size(strcspn(text, "\r\n"), size - 1);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    memcpy(field, text, length);
    field[length] = '\0';
}

static vxm_status store_value(const attribute *wanted, dicom_value value, void *field,
                              vxm_report *report) {
    double number, *numbers = field;
    const size_t count = wanted->size / sizeof number;
    if (wanted->kind == AS_TEXT) {
        store_text(value.bytes, field, wanted->size);
    } else if (wanted->kind == AS_INT) {
        if (value_numbers(value, 1, &number))
            *(int *)field = (int)clamp(number, 0, UINT16_MAX);
    } else if (wanted->kind == AS_LIST) {
        for (int i = 0; i < MAX_DIMENSIONS && value_next_number(&value, &number); i++)
            numbers[i] = number;
    } else if (!value_numbers(value, count, numbers) && wanted->kind == AS_NUMBERS &&
               value.bytes[strspn(value.bytes, " \\")] != '\0') {
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its attribute (%04X,%04X) is \"%s\", which is not %zu number%s; correct it or "
                    "export the file again",
                    wanted->tag >> 16, wanted->tag & 0xffff, value.bytes, count,
                    count > 1 ? "s" : "");
    }
    return VXM_OK;
}

/* Keeps as much of the element's value as `value->size` allows. */
static vxm_status read_bytes(header_walk *walk, const dicom_element *element, dicom_value *value) {
    value->size = min_size(value->size, element->length);
    value->bytes[value->size] = '\0';
    TRY(cursor_read(&walk->cursor, value->bytes, value->size, walk->report));
    return cursor_skip(&walk->cursor, element->length - value->size, walk->report);
}

/* The caller frees `value->bytes`, even after a failure. */
static vxm_status read_long_value(header_walk *walk, const dicom_element *element,
                                  dicom_value *value) {
    value->size = min_size(element->length, 17 * MAX_FILE_IMAGES);
    value->bytes = malloc(value->size + 1);
    return value->bytes ? read_bytes(walk, element, value) : FAIL_OUT_OF_MEMORY(walk->report);
}

static vxm_status read_vector(header_walk *walk, const dicom_element *element, dicom_value value,
                              frame_vector *vector) {
    free(vector->bytes);
    const vxm_status status = read_long_value(walk, element, &value);
    *vector = (frame_vector){element->tag, .bytes = value.bytes, .rest = value};
    vector->rest.vr = memcpy(vector->vr, value.vr, sizeof vector->vr);
    return status;
}

static vxm_status read_csa(header_walk *walk, const dicom_element *element, dicom_value value) {
    const vxm_status status = read_long_value(walk, element, &value);
    if (status == VXM_OK) {
        csa_numbers(&value, "NumberOfImagesInMosaic", 1, &walk->file->mosaic.slices);
        csa_numbers(&value, "SliceNormalVector", 3, walk->file->mosaic.normal);
        csa_numbers(&value, "B_value", 1, &walk->common.keys[KEY_B_VALUE]);
        csa_numbers(&value, "DiffusionGradientDirection", 3, walk->common.gradient);
    }
    free(value.bytes);
    return status;
}

static vxm_status read_value(header_walk *walk, const dicom_element *element,
                             const attribute *wanted, const container *inside) {
    char bytes[256];
    dicom_value value = {element->vr, bytes, sizeof bytes - 1, inside->syntax.endian};
    const uint32_t group = element->tag >> 16, block = (element->tag & 0xffff) - 0x10;
    if (inside->image && group % 2 && block < CREATOR_BLOCKS) {
        TRY(read_bytes(walk, element, &value));
        walk->creators[block].group = group;
        store_text(bytes, walk->creators[block].name, sizeof walk->creators[block].name);
        return VXM_OK;
    }
    /* The CSA header is long, and only these kinds of image need it. */
    if (!wanted || element->length == 0 || (wanted->owner == IN_SEGMENT && !inside->segment) ||
        (wanted->kind == AS_CSA && !strstr(walk->common.type, "MOSAIC") &&
         !strstr(walk->common.type, "DIFFUSION")))
        return cursor_skip(&walk->cursor, element->length, walk->report);
    if (!*element->vr || *element->vr == 'O' || strcmp(element->vr, "UN") == 0)
        value.vr = wanted->vr;
    void *const owners[] = {walk->file, inside->image, inside->segment};
    void *field = (char *)owners[wanted->owner] + wanted->offset;
    switch (wanted->kind) {
    case AS_VECTOR:
        return read_vector(walk, element, value, &walk->vectors[wanted->offset]);
    case AS_CSA:
        return read_csa(walk, element, value);
    case AS_LUT_DATA: {
        dicom_lut *lut = field;
        lut->offset = walk->cursor.position;
        lut->size = element->length;
        lut->endian = value.endian;
        return cursor_skip(&walk->cursor, element->length, walk->report);
    }
    default:
        TRY(read_bytes(walk, element, &value));
        return store_value(wanted, value, field, walk->report);
    }
}

static vxm_status add_segment(dicom_file *file, dicom_segment **added, vxm_report *report) {
    if (file->segment_count > UINT16_MAX)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it has more segments than their numbers allow; export it again");
    dicom_segment *segments = list_with_room(file->segments, file->segment_count, sizeof *segments);
    if (!segments)
        return FAIL_OUT_OF_MEMORY(report);
    file->segments = segments;
    *added = &segments[file->segment_count++];
    **added = (dicom_segment){.cielab = {NAN}};
    return VXM_OK;
}

/* Opens, as `inner`, the sequence or the item that `element` starts at the given depth. */
static vxm_status enter(header_walk *walk, const dicom_element *element, bool is_own, int depth,
                        const container *outer, container *inner) {
    *inner = (container){.tag = element->tag,
                         .end = element->length == UNDEFINED_LENGTH
                                    ? UINT64_MAX
                                    : walk->cursor.position + element->length,
                         .syntax = strcmp(element->vr, "UN") == 0 ? IMPLICIT_LITTLE : outer->syntax,
                         .image = is_own ? outer->image : NULL};
    if (element->tag == TAG_ITEM && depth == 1 && outer->tag == TAG_SEGMENTS)
        return add_segment(walk->file, &inner->segment, walk->report);
    if (element->tag == TAG_ITEM && depth == 1 && outer->tag == TAG_IMAGE_GROUPS) {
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
        if (depth == 0 && (element->tag == TAG_INTEGER_PIXELS || element->tag == TAG_FLOAT_PIXELS ||
                           element->tag == TAG_DOUBLE_PIXELS))
            return VXM_OK;

        const attribute *wanted = inside->image ? find_attribute(walk, element->tag) : NULL;
        const bool is_own =
            (inside->image && element->tag == TAG_ITEM) || (wanted && wanted->kind == AS_SEQUENCE);
        if (element->tag == TAG_ITEM_END || element->tag == TAG_SEQUENCE_END) {
            depth -= depth > 0 && inside->end == UINT64_MAX;
        } else if (!is_own && element->length != UNDEFINED_LENGTH) {
            TRY(read_value(walk, element, wanted, inside));
        } else if (depth + 1 < MAX_NESTING) {
            TRY(enter(walk, element, is_own, depth, inside, &nest[depth + 1]));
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
        TRY(read_value(walk, &element, find_attribute(walk, element.tag), &meta));
    }
    if (strcmp(walk->file->syntax, "1.2.840.10008.1.2.1.99") == 0) {
        walk->file->deflated_from = cursor->position;
        TRY(cursor_begin_inflating(cursor, walk->report));
        TRY(cursor_peek(cursor, 8, &next, walk->report));
    }
    *syntax = next ? syntax_of(next) : IMPLICIT_LITTLE;
    return VXM_OK;
}

static vxm_status walk_file(header_walk *walk) {
    dicom_file *file = walk->file;
    const size_t size = min_size(DETECTION_SIZE, walk->cursor.file.size);
    const uint8_t *head;
    TRY(cursor_peek(&walk->cursor, size, &head, walk->report));
    file->is_dicom = looks_like_dicom(head, size);
    if (file->name && !file->is_dicom)
        return VXM_OK;
    element_syntax syntax;
    dicom_element pixels;
    TRY(read_file_meta(walk, &syntax));
    TRY(walk_data_set(walk, syntax, &pixels));
    file->endian = syntax.endian;
    return dicom_find_frames(&walk->cursor, &pixels, &walk->common, walk->vectors, file,
                             walk->report);
}

vxm_status dicom_file_read(dicom_file *file, vxm_report *report) {
    header_walk walk = {.file = file, .common = {.file = file}, .report = report};
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++) {
        const attribute *each = &ATTRIBUTES[i];
        if (each->owner == IN_SEGMENT || each->kind < AS_NUMBERS || each->kind > AS_LIST)
            continue;
        void *field =
            (each->owner == IN_IMAGE ? (char *)&walk.common : (char *)file) + each->offset;
        for (size_t k = 0; k < each->size / sizeof(double); k++)
            ((double *)field)[k] = NAN;
    }
    walk.common.keys[KEY_B_VALUE] = 0; /* images without diffusion may leave it out */
    TRY(cursor_open(&walk.cursor, file->path, report));
    file->identity = walk.cursor.file.identity;
    const vxm_status status = walk_file(&walk);
    cursor_close(&walk.cursor);
    for (int i = 0; i < VECTOR_COUNT; i++)
        free(walk.vectors[i].bytes);
    if (status != VXM_OK)
        dicom_file_free(file);
    return status;
}
