#include "formats/tiff/layout.h"

#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/numbers.h"
#include "base/report.h"
#include "base/words.h"
#include "dataset/geometry.h"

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

stack_layout layout_begin(void) {
    return (stack_layout){.planes = 1, .slope = 1};
}

bool layout_size_fits(double size) {
    return size >= 1 && size <= MAX_AXIS_VOXELS && size == floor(size);
}

bool layout_add_axis(stack_layout *layout, char role, double size) {
    if (!layout_size_fits(size) || (double)layout->planes * size > 0x1p60 ||
        layout->axis_count == MAX_LAYOUT_AXES)
        return false;
    if (size > 1)
        layout->axes[layout->axis_count++] = (layout_axis){role, (int64_t)size, layout->planes};
    layout->planes *= (int64_t)size;
    return true;
}

void layout_as_slices(stack_layout *layout, int64_t planes) {
    layout->axes[0] = (layout_axis){'z', planes, 1};
    layout->axis_count = planes > 1;
    layout->planes = planes;
}

int64_t layout_size(const stack_layout *layout, char role) {
    int64_t size = 1;
    for (int i = 0; i < layout->axis_count; i++)
        size *= layout->axes[i].role == role ? layout->axes[i].size : 1;
    return size;
}

int64_t layout_offset(const stack_layout *layout, char role, int64_t index) {
    int64_t offset = 0;
    for (const layout_axis *axis = layout->axes; axis < layout->axes + layout->axis_count; axis++)
        if (axis->role == role) {
            offset += index % axis->size * axis->stride;
            index /= axis->size;
        }
    return offset;
}

/* ---- ImageJ ---- */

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
    static const char *const keys[] = {"channels", "slices", "frames", "images"};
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
    if (plain)
        layout_as_slices(layout, (int64_t)sizes[3]);
    for (int i = 0; i < 3 && !plain; i++)
        layout_add_axis(layout, "czt"[i], sizes[i]);
    layout->declared = layout->may_run_on = true;
    return VXM_OK;
}

static vxm_status read_imagej(const tiff_index *index, stack_layout *layout, vxm_report *report) {
    static const char *const unit_keys[] = {"unit", "yunit", "zunit"};
    const char *description = index->description;
    TRY(imagej_sizes(description, layout, report));

    /* ImageJ leaves out a spacing of 1. */
    double sizes[3] = {1 / index->resolution[0], 1 / index->resolution[1],
                       layout_size(layout, 'z') > 1};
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

/* ---- tifffile ---- */

/* The role that tifffile's letter names, or else the first that is free, or else 0. */
static char role_for(char letter, const char *letters, const stack_layout *layout) {
    for (int i = 0; i < 3; i++) {
        const bool fits = strchr("ZTC", letter) ? letter == "ZTC"[i] : !strchr(letters, "ZTC"[i]);
        if (fits && layout_size(layout, "ztc"[i]) == 1)
            return "ztc"[i];
    }
    return 0;
}

/* tifffile gives an array's shape, the slowest axis first, and perhaps a letter for each axis. */
static bool read_array_shape(const json_object *root, const page_shape *page,
                             stack_layout *layout) {
    const json_object *shape = json_member(root, "shape", json_type_array);
    const size_t rank = json_length(shape);
    const char *letters = json_text(root, "axes", "");
    const double page_samples = (double)page->width * (double)page->height * page->samples;
    double within_page = 1;
    for (size_t i = rank; i-- > 0;) {
        const double size = json_number(json_item(shape, i));
        if (!layout_size_fits(size))
            return false;
        if (within_page < page_samples || size == 1) {
            within_page *= size;
            continue;
        }
        const char role = role_for(strlen(letters) == rank ? letters[i] : 'Q', letters, layout);
        if (!role || !layout_add_axis(layout, role, size))
            return false;
    }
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
        (shaped.may_run_on || shaped.planes == (int64_t)index->page_count))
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
