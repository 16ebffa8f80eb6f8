/* Groups images into series, puts one in order, and parts it into time frames. */
#include "formats/dicom/series.h"

#include <stdlib.h>
#include <string.h>

#include "base/affine.h"
#include "base/buffer.h"
#include "base/report.h"

/* ---- Series ---------------------------------------------------------------------------------- */

typedef struct {
    image_list *series;
    size_t count;
    size_t first_merged; /* each series from here on has all the segments of one file */
} series_list;

static bool are_close(const double *a, const double *b, int count, double tolerance) {
    for (int i = 0; i < count; i++)
        if (!(fabs(a[i] - b[i]) <= tolerance) && !(isnan(a[i]) && isnan(b[i])))
            return false;
    return true;
}

static bool stack_together(const dicom_image *a, const dicom_image *b) {
    const dicom_file *first = a->file, *second = b->file;
    return are_close(a->orientation, b->orientation, 6, 2e-3) && first->height == second->height &&
           first->width == second->width && first->samples == second->samples &&
           are_close(a->pixel_spacing, b->pixel_spacing, 2, 1e-3 * fabs(a->pixel_spacing[0])) &&
           are_close(&first->series_number, &second->series_number, 1, 0) &&
           strcmp(first->series_uid, second->series_uid) == 0;
}

static bool share_series(const dicom_image *a, const dicom_image *b) {
    return stack_together(a, b) && are_close(&a->segment, &b->segment, 1, 0);
}

static vxm_status append_image(image_list *series, dicom_image *image, vxm_report *report) {
    dicom_image **images = list_with_room(series->images, series->count, sizeof *images);
    if (!images)
        return FAIL_OUT_OF_MEMORY(report);
    series->images = images;
    images[series->count++] = image;
    return VXM_OK;
}

static vxm_status add_image(series_list *all, dicom_image *image, vxm_report *report) {
    size_t after = all->count;
    while (after > 0 && !share_series(all->series[after - 1].images[0], image))
        after--;
    if (after == 0) {
        if (all->count == MAX_SERIES)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "it holds more than %d series; name the folder of one scan", MAX_SERIES);
        after = ++all->count;
    }
    return append_image(&all->series[after - 1], image, report);
}

static bool has_segments_to_merge(const dicom_file *file) {
    bool several = false;
    for (size_t i = 0; i < file->image_count; i++) {
        const dicom_image *image = &file->images[i];
        if (!(image->segment >= 1 && image->segment <= UINT16_MAX) || isnan(image->position[0]) ||
            !stack_together(file->images, image))
            return false;
        several |= image->segment != file->images->segment;
    }
    return several && file->type == VXM_UINT8 && file->samples == 1 &&
           (file->bits_stored == 1 || strcmp(file->segmentation_type, "BINARY") == 0);
}

/* By series number, then in the order of the files. */
static int compare_series(const void *first, const void *second) {
    const dicom_image *a = ((const image_list *)first)->images[0];
    const dicom_image *b = ((const image_list *)second)->images[0];
    const int by_number = compare_known(a->file->series_number, b->file->series_number);
    if (by_number != 0)
        return by_number;
    return a->file != b->file ? (a->file < b->file ? -1 : 1) : (a->number < b->number ? -1 : 1);
}

static void describe_series(const void *context, size_t index, text_builder *text) {
    const image_list *series = &((const series_list *)context)->series[index];
    const dicom_image *image = series->images[0];
    const dicom_file *file = image->file;
    text_append(text, "%zu image%s of %dx%d", series->count, series->count > 1 ? "s" : "",
                file->width, file->height);
    if (*file->modality)
        text_append(text, ", %s", file->modality);
    if (!isnan(file->series_number))
        text_append(text, ", number %.0f", file->series_number);
    if (index >= ((const series_list *)context)->first_merged)
        text_append(text, ", all segments");
    else if (!isnan(image->segment))
        text_append(text, ", segment %.0f", image->segment);
    if (*file->description) {
        text_append(text, ", \"");
        append_dicom_text(text, file->description, file->character_set);
        text_append(text, "\"");
    }
}

static vxm_status group_images(const dicom_file *files, size_t file_count, series_list *all,
                               vxm_report *report) {
    for (size_t i = 0; i < file_count; i++)
        for (size_t k = 0; k < files[i].image_count; k++)
            TRY(add_image(all, &files[i].images[k], report));
    qsort(all->series, all->count, sizeof *all->series, compare_series);
    all->first_merged = all->count;
    for (size_t i = 0; i < file_count && all->count < MAX_SERIES; i++) {
        image_list *merged = has_segments_to_merge(&files[i]) ? &all->series[all->count++] : NULL;
        for (size_t k = 0; merged && k < files[i].image_count; k++)
            TRY(append_image(merged, &files[i].images[k], report));
    }
    return VXM_OK;
}

/* The longest. If that is a segment, and may be read as labels, all the segments of its file. */
static vxm_status choose_index(const read_request *request, const series_list *all, size_t *index) {
    size_t best = 0, images = 0;
    for (size_t i = 0; i < all->first_merged; i++) {
        best = all->series[i].count > all->series[best].count ? i : best;
        images += all->series[i].count;
    }
    const bool as_labels = request->options->content != VXM_CONTENT_SCALAR;
    for (size_t i = all->first_merged; as_labels && i < all->count; i++)
        best = all->series[i].images[0]->file == all->series[best].images[0]->file ? i : best;
    *index = best;
    if (request->options->series < 0 && all->series[best].count == images)
        return VXM_OK; /* nothing is left out */
    return choose_series(request, all->count, best, describe_series, all, index);
}

/* ---- Sorting --------------------------------------------------------------------------------- */

/* Sets of sort keys, a bit for each. */
enum {
    ALL_KEYS = (1 << KEY_COUNT) - 1,
    DIMENSION_KEYS = ((1 << MAX_DIMENSIONS) - 1) << KEY_DIMENSION,
    /* These never differ among the slices of one volume. */
    VOLUME_KEYS = 1 << KEY_TYPE | 1 << KEY_GE_COMPONENT | 1 << KEY_ECHO | 1 << KEY_ECHO_TIME |
                  1 << KEY_TIME_POINT | 1 << KEY_B_VALUE | 1 << KEY_GRADIENT,
    /* These usually do. */
    SLICE_KEYS = 1 << KEY_IMAGE_INDEX | 1 << KEY_DATE | 1 << KEY_CLOCK | 1 << KEY_INSTANCE,
    /* These come before any key. */
    BY_LOCATION = 1 << KEY_COUNT,
    BY_DIRECTION = 2 << KEY_COUNT,
    BY_SEGMENT = 4 << KEY_COUNT,
};

static int compare_key(const dicom_image *a, const dicom_image *b, int key) {
    if (key != KEY_TYPE)
        return compare_known(a->keys[key], b->keys[key]);
    const int order = strcmp(a->component, b->component);
    return order != 0 ? order : strcmp(a->type, b->type);
}

static int compare_keys(const dicom_image *a, const dicom_image *b, unsigned keys) {
    int order = keys & BY_LOCATION ? compare_known(a->location, b->location) : 0;
    if (order == 0 && keys & BY_SEGMENT)
        order = compare_known(a->segment, b->segment);
    for (int axis = 0; order == 0 && keys & BY_DIRECTION && axis < 3; axis++)
        order = compare_known(a->gradient[axis], b->gradient[axis]);
    for (int key = 0; order == 0 && key < KEY_COUNT; key++)
        order = keys >> key & 1 ? compare_key(a, b, key) : 0;
    return order;
}

static int compare_images(const void *first, const void *second, void *keys) {
    const dicom_image *a = *(dicom_image *const *)first, *b = *(dicom_image *const *)second;
    const int order = compare_keys(a, b, *(const unsigned *)keys);
    return order != 0 ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static void sort_by(image_list *series, unsigned keys) {
    qsort_r(series->images, series->count, sizeof *series->images, compare_images, &keys);
}

/* Makes the present order the one that ties keep. */
static void rank_images(image_list *series) {
    for (size_t i = 0; i < series->count; i++)
        series->images[i]->rank = i;
}

/* Gradient directions have no order of their own, so they keep that of the acquisition. */
static void rank_by_acquisition(image_list *series) {
    rank_images(series);
    sort_by(series, 1 << KEY_INSTANCE);
    rank_images(series);
    sort_by(series, BY_DIRECTION);
    const dicom_image *first = series->images[0];
    for (size_t i = 0; i < series->count; i++) {
        if (compare_keys(first, series->images[i], BY_DIRECTION) != 0)
            first = series->images[i];
        series->images[i]->keys[KEY_GRADIENT] = (double)first->rank;
    }
}

/* ---- Places along the normal ----------------------------------------------------------------- */

/* The end of the run of images that share a location with the one at `start`. */
static size_t end_of_place(const image_list *series, size_t start) {
    size_t end = start + 1;
    while (end < series->count && series->images[end]->location == series->images[start]->location)
        end++;
    return end;
}

/* Sorts by location, after making those equal that differ only by rounding. */
static void sort_by_place(image_list *series) {
    sort_by(series, BY_LOCATION);
    const double pixel = series->images[0]->pixel_spacing[0];
    double rounding = 0.01 * (pixel > 0 ? pixel : 0.1);
    /* Motion correction moves a whole mosaic from one time to the next. */
    if (series->images[0]->file->mosaic.across)
        rounding = fmax(rounding, fabs(dicom_declared_spacing(series->images[0])) / 2);
    for (size_t i = 1; i < series->count; i++)
        if (series->images[i]->location - series->images[i - 1]->location < rounding)
            series->images[i]->location = series->images[i - 1]->location;
    sort_by(series, BY_LOCATION | ALL_KEYS);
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

static bool locate_by_position(image_list *series) {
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
    return true;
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
        sort_by(series, DIMENSION_KEYS);
        rank_images(series);
        sort_by(series, VOLUME_KEYS);
        const size_t length = volume_length(series);
        if (length == series->count)
            sort_by(series, DIMENSION_KEYS);
        for (size_t i = 0; i < series->count; i++)
            series->images[i]->location = (double)(i % length) * spacing;
        sort_by(series, BY_LOCATION | ALL_KEYS);
    }
    if (end_of_place(series, 0) < series->count)
        report_note(request->report,
                    "%s: its slices have no distinct positions, so they are stacked by number, %g "
                    "apart, and may be mirrored; `spacing` sets the distance",
                    request->path, spacing);
}

/* Returns whether the places are the patient's. If not, the images keep their index axes. */
static bool place(const read_request *request, image_list *series) {
    if (locate_by_position(series) && places_tell_apart(series))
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

/* ---- Frames ---------------------------------------------------------------------------------- */

static bool is_copy(const dicom_image *a, const dicom_image *b) {
    return a->number == b->number && *a->file->object_uid &&
           strcmp(a->file->object_uid, b->file->object_uid) == 0 &&
           compare_keys(a, b, BY_LOCATION | ALL_KEYS) == 0;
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
} place_counts;

static place_counts count_places(const image_list *series) {
    place_counts counts = {.fewest = series->count, .full = series->images};
    for (size_t start = 0, end; start < series->count; start = end) {
        end = end_of_place(series, start);
        const size_t count = end - start;
        if (count > counts.most)
            counts = (place_counts){counts.places, counts.fewest, count, 0, series->images + start};
        counts.fewest = count < counts.fewest ? count : counts.fewest;
        counts.full_places += count == counts.most;
        counts.places++;
    }
    return counts;
}

/* The keys that name a frame at every full place, and so where some frames are missing. None, if
 * they do not tell all the frames apart. */
static unsigned keys_of_frames(const image_list *series, const place_counts *counts) {
    unsigned keys = counts->full_places > 1 ? ALL_KEYS : VOLUME_KEYS | 1 << KEY_ACQUISITION;
    for (size_t start = 0, end; start < series->count; start = end) {
        end = end_of_place(series, start);
        for (size_t i = 0; end - start == counts->most && i < counts->most; i++)
            for (int key = 0; key < KEY_COUNT; key++)
                if (compare_key(counts->full[i], series->images[start + i], key) != 0)
                    keys &= ~(1U << key);
    }
    for (size_t i = 1; i < counts->most; i++)
        if (compare_keys(counts->full[i - 1], counts->full[i], keys) == 0)
            return 0;
    return 2 * counts->full_places >= counts->places ? keys : 0;
}

static vxm_status split_frames(const read_request *request, image_list *sorted,
                               dicom_series *series) {
    const place_counts counts = count_places(sorted);
    const unsigned keys = counts.fewest < counts.most ? keys_of_frames(sorted, &counts) : 0;
    const size_t frames = series->frame_count = keys ? counts.most : counts.fewest;
    if (counts.fewest < counts.most)
        report_note(request->report, "%s: its positions have from %zu to %zu images each, so %s",
                    request->path, counts.fewest, counts.most,
                    keys ? "some frames lack slices"
                         : "only the earliest at each position are used");
    series->frames = calloc(frames + 1, sizeof *series->frames);
    series->images = calloc(frames * counts.places + 1, sizeof *series->images);
    if (!series->frames || !series->images)
        return FAIL_OUT_OF_MEMORY(request->report);
    for (size_t start = 0, end; start < sorted->count; start = end) {
        end = end_of_place(sorted, start);
        const bool complete = end - start >= frames;
        for (size_t frame = 0, next = start; frame < frames && next < end; frame++) {
            image_stack *stack = &series->frames[frame];
            stack->images = series->images + frame * counts.places;
            if (complete || compare_keys(sorted->images[next], counts.full[frame], keys) == 0)
                stack->images[stack->count++] = sorted->images[next++];
        }
    }
    return VXM_OK;
}

/* Whether a segment has two images at a place, which no key tells apart. */
static bool repeats_a_segment(const image_list *place) {
    for (size_t i = 1; i < place->count; i++)
        if (place->images[i]->segment == place->images[i - 1]->segment)
            return true;
    return false;
}

/* A segmentation leaves out what is empty, so only the keys can tell its frames apart. */
static vxm_status merge_segments(image_list *sorted, dicom_series *series, vxm_report *report) {
    sort_by(sorted, BY_LOCATION | BY_SEGMENT);
    rank_images(sorted);
    sort_by(sorted, VOLUME_KEYS);
    series->frames = calloc(sorted->count, sizeof *series->frames);
    series->images = calloc(sorted->count, sizeof *series->images);
    series->merged.places = calloc(sorted->count, sizeof *series->merged.places);
    dicom_image **images = series->merged.images = sorted->images;
    sorted->images = NULL;
    if (!series->frames || !series->images || !series->merged.places)
        return FAIL_OUT_OF_MEMORY(report);
    for (size_t start = 0, places = 0; start < sorted->count; places++) {
        image_list *place = &series->merged.places[places];
        *place = (image_list){images + start, 1};
        while (start + place->count < sorted->count &&
               compare_keys(images[start], images[start + place->count],
                            BY_LOCATION | VOLUME_KEYS) == 0)
            place->count++;
        if (repeats_a_segment(place))
            return FAIL(
                report, VXM_ERROR_FORMAT,
                "a segment has several images at one position; read one segment, with `series`");
        if (start == 0 || compare_keys(images[start - 1], images[start], VOLUME_KEYS) != 0)
            series->frames[series->frame_count++].images = series->images + places;
        series->images[places] = images[start];
        series->frames[series->frame_count - 1].count++;
        start += place->count;
    }
    return VXM_OK;
}

static vxm_status choose_and_sort(const read_request *request, series_list *all,
                                  dicom_series *series) {
    size_t index;
    TRY(choose_index(request, all, &index));
    image_list *chosen = &all->series[index];
    rank_by_acquisition(chosen);
    if (index >= all->first_merged) {
        series->anatomical = !chosen->images[0]->file->own_axes;
        if (!locate_by_position(chosen))
            return FAIL(request->report, VXM_ERROR_FORMAT,
                        "its segments have no orientation; read one of them, with `series`");
        return merge_segments(chosen, series, request->report);
    }
    series->anatomical = place(request, chosen);
    drop_copies(request, chosen);
    return split_frames(request, chosen, series);
}

vxm_status series_choose(const read_request *request, const dicom_file *files, size_t file_count,
                         dicom_series *series) {
    series_list all = {.series = calloc(MAX_SERIES, sizeof *all.series)};
    if (!all.series)
        return FAIL_OUT_OF_MEMORY(request->report);
    vxm_status status = group_images(files, file_count, &all, request->report);
    if (status == VXM_OK)
        status = choose_and_sort(request, &all, series);
    for (size_t i = 0; i < all.count; i++)
        free(all.series[i].images);
    free(all.series);
    return status;
}

void series_free(dicom_series *series) {
    free(series->frames);
    free(series->images);
    free(series->merged.places);
    free(series->merged.images);
    free(series->merged.channel_of);
}
