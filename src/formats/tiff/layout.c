#include "formats/tiff/layout.h"

#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/units.h"
#include "formats/common/words.h"
#include "volume/stored.h"

enum { MAX_SHAPE_AXES = 16 };

/* A unit that is not known keeps its name. */
voxel_length length_in(double size, const char *unit) {
    voxel_length length = {.size = fabs(size) > 1e-30 && fabs(size) < 1e30 ? size : 0};
    const char *symbol = unit_named(unit).symbol;
    text_builder text = text_begin(length.unit, sizeof length.unit);
    if (!word_is_among(unit, "pixel|pixels|reference frame"))
        text_append(&text, "%s", *symbol ? symbol : unit);
    vxm_make_printable(length.unit);
    return length;
}

void layout_spacing(const stack_layout *layout, double spacing[3]) {
    const voxel_length *x = &layout->spacing[0];
    spacing[0] = x->size != 0 ? x->size : 1;
    for (int axis = 1; axis < 3; axis++) {
        const voxel_length *length = &layout->spacing[axis];
        const double factor = unit_factor(length->unit, x->unit);
        spacing[axis] = length->size != 0 ? length->size * factor : fabs(spacing[0]);
    }
}

stack_layout layout_begin(void) {
    return (stack_layout){
        .sizes = {1, 1, 1}, .order = {PLANE_CHANNEL, PLANE_Z, PLANE_TIME}, .slope = 1};
}

bool layout_size_fits(double size) {
    return size >= 1 && size <= MAX_AXIS_VOXELS && size == floor(size);
}

int64_t layout_plane_at(const stack_layout *layout, const int64_t place[PLANE_AXES]) {
    int64_t plane = 0;
    for (int i = PLANE_AXES - 1; i >= 0; i--)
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
    const imagej_text value = imagej_value(description, key);
    if (*value.chars && (!parse_numbers(value.chars, 1, number) || !isfinite(*number)))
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
    for (plane_axis axis = 0; axis < PLANE_AXES; axis++)
        layout->sizes[axis] = (int64_t)(!plain ? sizes[axis] : axis == PLANE_Z ? sizes[3] : 1);
    layout->declared = layout->may_run_on = true;
    return VXM_OK;
}

static vxm_status read_imagej(const tiff_index *index, stack_layout *layout, vxm_report *report) {
    static const char *const unit_keys[] = {"unit", "yunit", "zunit"};
    const char *description = index->description;
    TRY(imagej_sizes(description, layout, report));

    /* ImageJ leaves out a spacing of 1. */
    double sizes[3] = {1 / index->resolution[0], 1 / index->resolution[1],
                       layout->sizes[PLANE_Z] > 1};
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
    static const plane_axis axes[] = {PLANE_Z, PLANE_TIME, PLANE_CHANNEL};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        const bool is_for_it =
            strchr("ZTC", letter) ? letter == "ZTC"[i] : !strchr(letters, "ZTC"[i]);
        if (is_for_it && layout->sizes[axes[i]] == 1)
            return axes[i];
    }
    return PLANE_AXES;
}

/* tifffile gives an array's shape, the slowest axis first, and perhaps a letter for each axis. */
static bool read_array_shape(const json_object *root, const page_shape *page,
                             stack_layout *layout) {
    const json_object *shape = json_member(root, "shape", json_type_array);
    const size_t rank = json_length(shape);
    const char *letters = json_text(root, "axes", "");
    const double page_samples = (double)page->width * (double)page->height * page->samples;
    double within_page = 1;
    int ordered = 0;
    for (size_t i = rank; i-- > 0 && rank <= MAX_SHAPE_AXES;) {
        const double size = json_number(json_item(shape, i));
        if (!layout_size_fits(size))
            return false;
        if (within_page < page_samples || size == 1) {
            within_page *= size;
            continue;
        }
        const plane_axis axis =
            axis_for(strlen(letters) == rank ? letters[i] : 'Q', letters, layout);
        if (axis == PLANE_AXES)
            return false;
        layout->sizes[axis] = (int64_t)size;
        layout->order[ordered++] = axis;
    }
    for (plane_axis axis = 0; axis < PLANE_AXES; axis++)
        if (layout->sizes[axis] == 1)
            layout->order[ordered++] = axis;
    layout->may_run_on = json_is_on(root, "truncated");
    return within_page == page_samples;
}

/* Files that were written page by page describe only their first page, and are plain stacks. */
static vxm_status read_tifffile(const tiff_index *index, stack_layout *layout, vxm_report *report) {
    json_object *root = NULL; /* as it stays if the description is not JSON after all */
    if (json_parse(index->description, &root, NULL) == VXM_ERROR_MEMORY)
        return FAIL_OUT_OF_MEMORY(report);
    stack_layout shaped = *layout;
    shaped.declared = true;
    if (read_array_shape(root, &index->pages[0].shape, &shaped) &&
        (shaped.may_run_on || layout_plane_count(&shaped) == (int64_t)index->page_count))
        *layout = shaped;
    json_object_put(root);
    return VXM_OK;
}

vxm_status layout_from_description(const tiff_index *index, stack_layout *layout,
                                   vxm_report *report) {
    *layout = layout_begin();
    if (*imagej_value(index->description, "ImageJ").chars)
        return read_imagej(index, layout, report);
    /* Other writers give a printer's resolution, if any. It still tells a pixel's proportions. */
    if (index->resolution[0] > 0 && index->resolution[1] > 0)
        layout->spacing[1] = length_in(index->resolution[0] / index->resolution[1], "");
    return index->description[0] == '{' ? read_tifffile(index, layout, report) : VXM_OK;
}
