#include "formats/dicom/stack.h"

#include <stdlib.h>
#include <string.h>

#include "base/affine.h"
#include "base/report.h"
#include "formats/common/choices.h"

static int compare_labels(const dicom_image *a, const dicom_image *b, image_label end) {
    int order = strcmp(a->type, b->type);
    for (image_label label = 0; order == 0 && label < end; label++)
        order = compare_known(a->labels[label], b->labels[label]);
    return order;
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
    int order = compare_known(a->location, b->location);
    if (order == 0)
        order = compare_labels(a, b, LABEL_COUNT);
    return order != 0 ? order : compare_instances(first, second);
}

static void sort(image_list *series, int (*compare)(const void *, const void *)) {
    qsort(series->images, series->count, sizeof *series->images, compare);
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
    const double rounding = 0.01 * (pixel > 0 ? pixel : 0.1);
    for (size_t i = 1; i < series->count; i++)
        if (series->images[i]->location - series->images[i - 1]->location < rounding)
            series->images[i]->location = series->images[i - 1]->location;
    sort(series, compare_places);
}

/* Several images at one place are frames only if they are known to differ in time or in kind. */
static bool places_tell_apart(const image_list *series) {
    const dicom_image *first = series->images[0], *last = series->images[series->count - 1];
    return first == last || first->location != last->location ||
           compare_labels(first, last, LABEL_COUNT) != 0;
}

static bool place_by_position(image_list *series) {
    const double *orientation = series->images[0]->orientation;
    double normal[3];
    cross3(orientation, orientation + 3, normal);
    const double length = length3(normal);
    for (size_t i = 0; i < series->count; i++)
        if (!(length > 0.5 && length < 2) || isnan(series->images[i]->position[0]))
            return false;
    for (size_t i = 0; i < series->count; i++)
        series->images[i]->location = dot3(series->images[i]->position, normal) / length;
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

static void place_by_number(const read_request *request, image_list *series) {
    const double declared = fabs(dicom_declared_spacing(series->images[0]));
    const double spacing = isnan(declared) ? 1 : declared;
    sort(series, compare_instances);
    for (size_t i = 0; i < series->count; i++)
        series->images[i]->location = (double)i * spacing;
    if (series->count > 1)
        report_note(request->report,
                    "%s: its slices have no distinct positions, so they are stacked by number, %g "
                    "apart, and may be mirrored; `spacing` sets the distance",
                    request->path, spacing);
}

/* Returns whether the places are the patient's. If not, the images keep their index axes. */
static bool place(const read_request *request, image_list *series) {
    if (place_by_position(series))
        return true;
    if (!place_by_location(series))
        place_by_number(request, series);
    else if (series->count > 1)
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
           compare_labels(a, b, LABEL_COUNT) == 0;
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

/* Whether a frame can be recognised at a place where others are missing. Trigger times are no
 * guide, as they differ from slice to slice. */
static bool frames_are_labelled(const place_census *census) {
    for (size_t i = 1; i < census->most; i++)
        if (compare_labels(census->full[i - 1], census->full[i], LABEL_TRIGGER) == 0)
            return false;
    return 2 * census->full_places >= census->places;
}

/* Where a place has fewer than `frames` images, the one labelled like `model` is kept, if any. */
static void keep_frame(image_list *series, size_t frame, size_t frames, const dicom_image *model) {
    size_t kept = 0;
    for (size_t start = 0, end; start < series->count; start = end) {
        end = end_of_place(series, start);
        size_t chosen = start + frame;
        if (end - start < frames) {
            chosen = start;
            while (chosen < end && compare_labels(series->images[chosen], model, LABEL_TRIGGER))
                chosen++;
        }
        if (chosen < end)
            series->images[kept++] = series->images[chosen];
    }
    series->count = kept;
}

vxm_status stack_arrange(const read_request *request, image_list *series, stored_volume *stored) {
    stored->info.anatomical = place(request, series);
    drop_copies(request, series);
    const place_census census = take_census(series);
    const size_t frames = frames_are_labelled(&census) ? census.most : census.fewest;
    if (census.fewest < census.most)
        report_note(request->report, "%s: its positions have from %zu to %zu images each, so %s",
                    request->path, census.fewest, census.most,
                    frames == census.most ? "some frames lack slices"
                                          : "only the earliest at each position are used");
    stored->info.channels = series->images[0]->file->samples;
    stored->info.frames = (int)frames;
    TRY(check_channel_and_frame(request, stored));
    const size_t frame = (size_t)request->options->frame;
    keep_frame(series, frame, frames, census.full[frame]);
    return VXM_OK;
}
