#include "formats/dicom/stack.h"

#include <stdlib.h>
#include <string.h>

#include "base/affine.h"
#include "base/report.h"
#include "formats/common/choices.h"

/* Sets of sort keys, a bit for each. */
enum {
    ALL_KEYS = (1 << KEY_COUNT) - 1,
    DIMENSION_KEYS = ((1 << MAX_DIMENSIONS) - 1) << KEY_DIMENSION,
    /* These never differ among the slices of one volume. */
    VOLUME_KEYS = 1 << KEY_TYPE | 1 << KEY_GE_COMPONENT | 1 << KEY_ECHO | 1 << KEY_ECHO_TIME |
                  1 << KEY_TIME_POINT | 1 << KEY_B_VALUE | 1 << KEY_GRADIENT,
    /* These usually do. */
    SLICE_KEYS = 1 << KEY_IMAGE_INDEX | 1 << KEY_DATE | 1 << KEY_CLOCK,
};

static int compare_key(const dicom_image *a, const dicom_image *b, int key) {
    if (key != KEY_TYPE)
        return compare_known(a->keys[key], b->keys[key]);
    const int order = strcmp(a->component, b->component);
    return order != 0 ? order : strcmp(a->type, b->type);
}

static int compare_keys(const dicom_image *a, const dicom_image *b, unsigned keys) {
    int order = 0;
    for (int key = 0; order == 0 && key < KEY_COUNT; key++)
        order = keys >> key & 1 ? compare_key(a, b, key) : 0;
    return order;
}

static int or_by_rank(int order, const dicom_image *a, const dicom_image *b) {
    return order != 0 ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static int compare_gradients(const dicom_image *a, const dicom_image *b) {
    int order = 0;
    for (int axis = 0; order == 0 && axis < 3; axis++)
        order = compare_known(a->gradient[axis], b->gradient[axis]);
    return order;
}

static int compare_directions(const void *first, const void *second) {
    const dicom_image *a = *(dicom_image *const *)first, *b = *(dicom_image *const *)second;
    return or_by_rank(compare_gradients(a, b), a, b);
}

static int compare_indices(const void *first, const void *second) {
    const dicom_image *a = *(dicom_image *const *)first, *b = *(dicom_image *const *)second;
    return or_by_rank(compare_keys(a, b, DIMENSION_KEYS), a, b);
}

static int compare_volumes(const void *first, const void *second) {
    const dicom_image *a = *(dicom_image *const *)first, *b = *(dicom_image *const *)second;
    const int order = compare_keys(a, b, VOLUME_KEYS);
    return order != 0 ? order : compare_indices(first, second);
}

static int compare_instances(const void *first, const void *second) {
    const dicom_image *a = *(dicom_image *const *)first, *b = *(dicom_image *const *)second;
    const int order = compare_known(a->file->instance_number, b->file->instance_number);
    if (order != 0)
        return order;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static int compare_places(const void *first, const void *second) {
    const dicom_image *a = *(dicom_image *const *)first, *b = *(dicom_image *const *)second;
    const int order = compare_known(a->location, b->location);
    return or_by_rank(order != 0 ? order : compare_keys(a, b, ALL_KEYS), a, b);
}

static void sort(image_list *series, int (*compare)(const void *, const void *)) {
    qsort(series->images, series->count, sizeof *series->images, compare);
}

/* Gradient directions have no order of their own, so they keep that of the acquisition. */
static void rank_images(image_list *series) {
    sort(series, compare_instances);
    for (size_t i = 0; i < series->count; i++)
        series->images[i]->rank = i;
    sort(series, compare_directions);
    const dicom_image *first = series->images[0];
    for (size_t i = 0; i < series->count; i++) {
        if (compare_gradients(first, series->images[i]) != 0)
            first = series->images[i];
        series->images[i]->keys[KEY_GRADIENT] = (double)first->rank;
    }
}

/* The end of the run of images that share a location with the one at `start`. */
static size_t end_of_place(const image_list *series, size_t start) {
    size_t end = start + 1;
    while (end < series->count && series->images[end]->location == series->images[start]->location)
        end++;
    return end;
}

/* Sorts by location, after making those equal that differ only by rounding. */
static void sort_by_place(image_list *series) {
    sort(series, compare_places);
    const double pixel = series->images[0]->pixel_spacing[0];
    double rounding = 0.01 * (pixel > 0 ? pixel : 0.1);
    /* Motion correction moves a whole mosaic from one time to the next. */
    if (series->images[0]->file->mosaic.across)
        rounding = fmax(rounding, fabs(dicom_declared_spacing(series->images[0])) / 2);
    for (size_t i = 1; i < series->count; i++)
        if (series->images[i]->location - series->images[i - 1]->location < rounding)
            series->images[i]->location = series->images[i - 1]->location;
    sort(series, compare_places);
}

/* Images that all have one position are frames only if they are known to differ in time or kind. */
static bool places_tell_apart(const image_list *series) {
    dicom_image *const *images = series->images;
    if (images[0]->location != images[series->count - 1]->location)
        return true;
    for (size_t i = 1; i < series->count; i++)
        if (compare_known(images[0]->stack_position, images[i]->stack_position) != 0)
            return false;
    return series->count == 1 ||
           compare_keys(images[0], images[series->count - 1], ALL_KEYS & ~SLICE_KEYS) != 0;
}

static bool place_by_position(image_list *series) {
    const double *orientation = series->images[0]->orientation;
    double normal[3];
    cross3(orientation, orientation + 3, normal);
    const double length = length3(normal);
    for (size_t i = 0; i < series->count; i++)
        if (!(length > 0.5 && length < 2) || isnan(series->images[i]->position[0]))
            return false;
    const double sign = series->images[0]->file->mosaic.backward ? -1 : 1;
    for (size_t i = 0; i < series->count; i++)
        series->images[i]->location = sign * dot3(series->images[i]->position, normal) / length;
    sort_by_place(series);
    return places_tell_apart(series);
}

static bool place_by_location(image_list *series) {
    for (size_t i = 0; i < series->count; i++)
        if (isnan(series->images[i]->location))
            return false;
    sort_by_place(series);
    return places_tell_apart(series);
}

/* The number of images in each volume, once sorted by volume; all of them if that is uneven. */
static size_t volume_length(const image_list *series) {
    dicom_image *const *images = series->images;
    size_t length = 1;
    while (length < series->count && compare_keys(images[0], images[length], VOLUME_KEYS) == 0)
        length++;
    for (size_t i = 1; i < series->count; i++)
        if ((compare_keys(images[i - 1], images[i], VOLUME_KEYS) != 0) != (i % length == 0))
            return series->count;
    return length > 1 && series->count % length == 0 ? length : series->count;
}

static void place_by_number(const read_request *request, image_list *series) {
    const double declared = fabs(dicom_declared_spacing(series->images[0]));
    const double spacing = isnan(declared) ? 1 : declared;
    for (size_t i = 0; i < series->count; i++)
        series->images[i]->location = (series->images[i]->stack_position - 1) * spacing;
    if (!place_by_location(series)) {
        sort(series, compare_volumes);
        const size_t length = volume_length(series);
        if (length == series->count)
            sort(series, compare_indices);
        for (size_t i = 0; i < series->count; i++)
            series->images[i]->location = (double)(i % length) * spacing;
        sort(series, compare_places);
    }
    if (end_of_place(series, 0) < series->count)
        report_note(request->report,
                    "%s: its slices have no distinct positions, so they are stacked by number, %g "
                    "apart, and may be mirrored; `spacing` sets the distance",
                    request->path, spacing);
}

/* Returns whether the places are the patient's. If not, the images keep their index axes. */
static bool place(const read_request *request, image_list *series) {
    if (place_by_position(series))
        return !series->images[0]->file->own_axes;
    if (!place_by_location(series))
        place_by_number(request, series);
    else if (end_of_place(series, 0) < series->count)
        report_note(request->report,
                    "%s: its slices have no positions, so they are stacked by Slice Location, and "
                    "may be mirrored",
                    request->path);
    for (size_t i = 0; i < series->count; i++) {
        dicom_image *image = series->images[i];
        const double position[3] = {0, 0, image->location - series->images[0]->location};
        memcpy(image->position, position, sizeof position);
        memcpy(image->orientation, (const double[6]){1, 0, 0, 0, 1, 0}, sizeof image->orientation);
    }
    return false;
}

static bool is_copy(const dicom_image *a, const dicom_image *b) {
    return a->location == b->location && a->number == b->number && *a->file->object_uid &&
           strcmp(a->file->object_uid, b->file->object_uid) == 0 &&
           compare_known(a->file->instance_number, b->file->instance_number) == 0 &&
           compare_keys(a, b, ALL_KEYS) == 0;
}

static void drop_copies(const read_request *request, image_list *series) {
    size_t kept = 1;
    for (size_t i = 1; i < series->count; i++)
        if (!is_copy(series->images[kept - 1], series->images[i]))
            series->images[kept++] = series->images[i];
    if (kept < series->count)
        report_note(request->report, "%s: skipped the copies of other images, %zu in all",
                    request->path, series->count - kept);
    series->count = kept;
}

typedef struct {
    size_t places, fewest, most; /* images at a place */
    size_t full_places;          /* those with the most */
    dicom_image **full;          /* the images at one of them */
} place_census;

static place_census take_census(const image_list *series) {
    place_census census = {.fewest = SIZE_MAX, .full = series->images};
    for (size_t start = 0, end; start < series->count; start = end) {
        end = end_of_place(series, start);
        const size_t count = end - start;
        if (count > census.most)
            census = (place_census){census.places, census.fewest, count, 0, series->images + start};
        census.fewest = count < census.fewest ? count : census.fewest;
        census.full_places += count == census.most;
        census.places++;
    }
    return census;
}

/* The keys that name a frame at every full place, and so where some frames are missing. None, if
 * they do not tell all the frames apart. */
static unsigned keys_of_frames(const image_list *series, const place_census *census) {
    unsigned keys = census->full_places > 1 ? ALL_KEYS : VOLUME_KEYS | 1 << KEY_ACQUISITION;
    for (size_t start = 0, end; start < series->count; start = end) {
        end = end_of_place(series, start);
        for (size_t i = 0; end - start == census->most && i < census->most; i++)
            for (int key = 0; key < KEY_COUNT; key++)
                if (compare_key(census->full[i], series->images[start + i], key) != 0)
                    keys &= ~(1U << key);
    }
    for (size_t i = 1; i < census->most; i++)
        if (compare_keys(census->full[i - 1], census->full[i], keys) == 0)
            return 0;
    return 2 * census->full_places >= census->places ? keys : 0;
}

/* Where a place has fewer than `frames` images, the one with the keys of `model` is kept, if any.
 */
static void keep_frame(image_list *series, size_t frame, size_t frames, const dicom_image *model,
                       unsigned keys) {
    size_t kept = 0;
    for (size_t start = 0, end; start < series->count; start = end) {
        end = end_of_place(series, start);
        size_t chosen = start + frame;
        if (end - start < frames) {
            chosen = start;
            while (chosen < end && compare_keys(series->images[chosen], model, keys))
                chosen++;
        }
        if (chosen < end)
            series->images[kept++] = series->images[chosen];
    }
    series->count = kept;
}

vxm_status stack_arrange(const read_request *request, image_list *series, stored_volume *stored) {
    rank_images(series);
    stored->info.anatomical = place(request, series);
    drop_copies(request, series);
    const place_census census = take_census(series);
    const unsigned keys = census.fewest < census.most ? keys_of_frames(series, &census) : 0;
    const size_t frames = keys ? census.most : census.fewest;
    if (census.fewest < census.most)
        report_note(request->report, "%s: its positions have from %zu to %zu images each, so %s",
                    request->path, census.fewest, census.most,
                    frames == census.most ? "some frames lack slices"
                                          : "only the earliest at each position are used");
    stored->info.channels = series->images[0]->file->samples;
    stored->info.frames = (int)frames;
    TRY(check_channel_and_frame(request, stored));
    const size_t frame = (size_t)request->options->frame;
    keep_frame(series, frame, frames, census.full[frame], keys);
    return VXM_OK;
}
