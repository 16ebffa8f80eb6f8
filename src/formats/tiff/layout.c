#include "formats/tiff/layout.h"

#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/numbers.h"
#include "base/text.h"
#include "volume/stored.h"

enum { MAX_SHAPE_AXES = 16 };

static const struct {
    const char *name, *other_names;
    double metres;
} UNITS[] = {
    {"pm", "", 1e-12},
    {"Å", "|\xc5|\u212b|\\u00C5|\\u212B|A|angstrom|angstroms|", 1e-10},
    {"nm", "|nanometer|nanometers|nanometre|", 1e-9},
    {"µm", "|\xb5m|\u03bcm|\\u00B5m|\\u03BCm|um|micron|microns|micrometer|micrometre|", 1e-6},
    {"mm", "|millimeter|millimeters|millimetre|", 1e-3},
    {"cm", "|centimeter|centimeters|centimetre|", 1e-2},
    {"in", "|inch|inches|", 0.0254},
    {"m", "|meter|meters|metre|", 1},
    {"km", "", 1e3},
    {"", "|pixel|pixels|reference frame|", 0},
};

voxel_length length_in(double size, const char *unit) {
    char listed[64];
    text_builder text = text_begin(listed, sizeof listed);
    text_append(&text, "|%s|", unit);
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (strcasestr(UNITS[i].other_names, listed))
            unit = UNITS[i].name;
    voxel_length length = {.size = fabs(size) > 1e-30 && fabs(size) < 1e30 ? size : 0};
    text = text_begin(length.unit, sizeof length.unit);
    text_append(&text, "%s", unit);
    vxm_make_printable(length.unit);
    return length;
}

static double metres_in(const char *unit) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (strcmp(UNITS[i].name, unit) == 0)
            return UNITS[i].metres;
    return 0;
}

void layout_spacing(const stack_layout *layout, double spacing[3]) {
    const voxel_length *x = &layout->spacing[0];
    spacing[0] = x->size != 0 ? x->size : 1;
    for (int axis = 1; axis < 3; axis++) {
        const voxel_length *length = &layout->spacing[axis];
        const double from = metres_in(length->unit), to = metres_in(x->unit);
        const double factor = from > 0 && to > 0 ? from / to : 1;
        spacing[axis] = length->size != 0 ? length->size * factor : fabs(spacing[0]);
    }
}

stack_layout layout_begin(void) {
    return (stack_layout){
        .sizes = {1, 1, 1}, .order = {AXIS_CHANNEL, AXIS_Z, AXIS_TIME}, .slope = 1};
}

bool layout_size_fits(double size) {
    return size >= 1 && size <= MAX_AXIS_VOXELS && size == floor(size);
}

int64_t layout_plane_at(const stack_layout *layout, const int64_t place[AXIS_COUNT]) {
    int64_t plane = 0;
    for (int i = AXIS_COUNT - 1; i >= 0; i--)
        plane = plane * layout->sizes[layout->order[i]] + place[layout->order[i]];
    return plane;
}

typedef struct {
    char chars[64];
} imagej_text;

/* The value of a line "key=value", less its blanks; empty if there is none. */
static imagej_text imagej_value(const char *description, const char *key) {
    imagej_text value = {""};
    for (const char *line = description; *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, "\r\n \t");
        const char *cursor = line + strnlen(line, strlen(key));
        if (strncasecmp(line, key, strlen(key)) != 0 || !text_skip_one_of(&cursor, "="))
            continue;
        size_t length = min_size(strcspn(cursor, "\r\n"), sizeof value.chars - 1);
        while (length > 0 && (cursor[length - 1] == ' ' || cursor[length - 1] == '\t'))
            length--;
        memcpy(value.chars, cursor, length);
        break;
    }
    return value;
}

/* Leaves `*number` as it is if the key is absent. */
static vxm_status imagej_number(const char *description, const char *key, double *number,
                                vxm_report *report) {
    imagej_text value = imagej_value(description, key);
    char *comma = strchr(value.chars, ',');
    if (comma)
        *comma = '.';
    const char *cursor = value.chars;
    if (*cursor && (!text_read_number(&cursor, number) || *cursor || !isfinite(*number)))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its ImageJ description has %s=%s, which is not a number; save it again", key,
                    value.chars);
    return VXM_OK;
}

static vxm_status imagej_sizes(const char *description, stack_layout *layout, vxm_report *report) {
    static const char *const keys[] = {"slices", "channels", "frames", "images"};
    double sizes[] = {1, 1, 1, NAN};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        TRY(imagej_number(description, keys[i], &sizes[i], report));
        if (!isnan(sizes[i]) && !layout_size_fits(sizes[i]))
            return FAIL(report, VXM_ERROR_FORMAT,
                        "its ImageJ description has %s=%g, past the limits of 1 to %d; save it "
                        "again",
                        keys[i], sizes[i], MAX_AXIS_VOXELS);
    }
    /* Like ImageJ, take counts that do not multiply to the number of images for a plain stack. */
    const bool plain = !isnan(sizes[3]) && sizes[0] * sizes[1] * sizes[2] != sizes[3];
    for (plane_axis axis = 0; axis < AXIS_COUNT; axis++)
        layout->sizes[axis] = (int64_t)(!plain ? sizes[axis] : axis == AXIS_Z ? sizes[3] : 1);
    layout->declared = layout->may_run_on = true;
    return VXM_OK;
}

static vxm_status read_imagej(const tiff_index *index, stack_layout *layout, vxm_report *report) {
    static const char *const unit_keys[] = {"unit", "yunit", "zunit"};
    const char *description = index->description;
    TRY(imagej_sizes(description, layout, report));

    /* ImageJ leaves out a spacing of 1. */
    double sizes[3] = {1 / index->resolution[0], 1 / index->resolution[1],
                       layout->sizes[AXIS_Z] > 1};
    TRY(imagej_number(description, "spacing", &sizes[2], report));
    for (int axis = 0; axis < 3; axis++)
        layout->spacing[axis] =
            length_in(fabs(sizes[axis]), imagej_value(description, unit_keys[axis]).chars);

    /* Function 0 is a straight line, which is how ImageJ stores signed 16-bit values. */
    if (strcmp(imagej_value(description, "cf").chars, "0") == 0) {
        TRY(imagej_number(description, "c0", &layout->intercept, report));
        TRY(imagej_number(description, "c1", &layout->slope, report));
    }
    return VXM_OK;
}

/* The axis that tifffile's letter names, or else the first that is free of z, time and channel. */
static plane_axis axis_for(int letter, const char *letters, const stack_layout *layout) {
    static const plane_axis axes[] = {AXIS_Z, AXIS_TIME, AXIS_CHANNEL};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        const bool is_for_it =
            strchr("ZTC", letter) ? letter == "ZTC"[i] : !strchr(letters, "ZTC"[i]);
        if (is_for_it && layout->sizes[axes[i]] == 1)
            return axes[i];
    }
    return AXIS_COUNT;
}

/* tifffile gives an array's shape, the slowest axis first, and perhaps a letter for each axis. */
static bool read_array_shape(const json_object *root, const page_shape *page,
                             stack_layout *layout) {
    const json_object *shape = json_member(root, "shape", json_type_array);
    json_object *axes = json_member(root, "axes", json_type_string);
    const size_t rank = shape ? json_object_array_length(shape) : 0;
    const char *letters = axes ? json_object_get_string(axes) : "";
    const double page_samples = (double)page->width * (double)page->height * page->samples;
    double within_page = 1;
    int ordered = 0;
    for (size_t i = rank; i-- > 0 && rank <= MAX_SHAPE_AXES;) {
        const double size = json_number(json_object_array_get_idx(shape, i));
        if (!layout_size_fits(size))
            return false;
        if (within_page < page_samples || size == 1) {
            within_page *= size;
            continue;
        }
        const plane_axis axis =
            axis_for(strlen(letters) == rank ? letters[i] : 'Q', letters, layout);
        if (axis == AXIS_COUNT)
            return false;
        layout->sizes[axis] = (int64_t)size;
        layout->order[ordered++] = axis;
    }
    for (plane_axis axis = 0; axis < AXIS_COUNT; axis++)
        if (layout->sizes[axis] == 1)
            layout->order[ordered++] = axis;
    layout->may_run_on = json_object_get_boolean(json_member(root, "truncated", json_type_boolean));
    return within_page == page_samples;
}

/* Files that were written page by page describe only their first page, and are plain stacks. */
static void read_tifffile(const tiff_index *index, stack_layout *layout) {
    json_object *root = json_tokener_parse(index->description);
    stack_layout shaped = *layout;
    shaped.declared = true;
    if (read_array_shape(root, &index->pages[0].shape, &shaped) &&
        (shaped.may_run_on || layout_plane_count(&shaped) == (int64_t)index->page_count))
        *layout = shaped;
    json_object_put(root);
}

vxm_status layout_from_description(const tiff_index *index, stack_layout *layout,
                                   vxm_report *report) {
    *layout = layout_begin();
    if (*imagej_value(index->description, "ImageJ").chars)
        return read_imagej(index, layout, report);
    /* Other writers give a printer's resolution, if any. It still tells a pixel's proportions. */
    if (index->resolution[0] > 0 && index->resolution[1] > 0)
        layout->spacing[1] = length_in(index->resolution[0] / index->resolution[1], "");
    if (index->description[0] == '{')
        read_tifffile(index, layout);
    return VXM_OK;
}
