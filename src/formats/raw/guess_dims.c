/* A voxel is like the one a row further on, and unlike the one half a row further on. The same
 * goes for slices. So the right lengths of a row and of a slice stand out among all distances. */
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/raw/guess.h"
#include "volume/types.h"

enum {
    MOST_ANCHORS = 3000,
    MOST_TRIES = 1 << 21,
    LONGEST_AXIS = 1 << 14,
    LONGEST_UNEVEN_AXIS = 4096, /* of those that leave room for a header */
    ROWS_TRIED = 12,
};

/* In the units of a score, which is the logarithm of a contrast. */
static const double HEADER_PENALTY = 0.06, CLEAR_CONTRAST = 0.05, CLEAR_LEAD = 0.015;

typedef struct {
    const uint8_t *voxels;
    size_t count, size;
    vxm_raw_shape known;
    uint64_t file_length;
    double usual[2]; /* the range of all but the most extreme values */
    size_t anchor_count;
    size_t anchors[MOST_ANCHORS]; /* voxels that differ from a neighbour */
    double anchor_values[MOST_ANCHORS];
    double near_differences[LONGEST_UNEVEN_AXIS + 1];
} study;

typedef struct {
    int dims[3];
    uint64_t offset;
    double row_contrast, slice_contrast, score;
} candidate;

typedef struct {
    int count, capacity;
    candidate best[MAX_GUESSES];
} ranking;

static void rank(ranking *list, candidate entry) {
    int place = list->count;
    for (; place > 0 && list->best[place - 1].score < entry.score; place--)
        if (place < list->capacity)
            list->best[place] = list->best[place - 1];
    if (place < list->capacity)
        list->best[place] = entry;
    list->count = min_int(list->count + 1, list->capacity);
}

static inline double tamed(const study *work, double value) {
    return clamp(value, work->usual[0], work->usual[1]);
}

static double value_at(const study *work, size_t index) {
    double value;
    voxels_to_doubles(work->voxels, work->known.type, index, 1, &value);
    return tamed(work, value);
}

static int compare_doubles(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

static void choose_anchors(study *work) {
    double *values = work->anchor_values;
    size_t count = 0;
    for (size_t i = 0; i + 1 < min_size(work->count, MOST_TRIES) && count < MOST_ANCHORS; i++) {
        const size_t index = scattered(i, work->count - 1);
        if (value_at(work, index) == value_at(work, index + 1))
            continue;
        work->anchors[count] = index + count % 2; /* one side alone would favour a slanted row */
        values[count] = value_at(work, work->anchors[count]);
        count++;
    }
    qsort(values, count, sizeof *values, compare_doubles);
    work->anchor_count = count;
    work->usual[0] = values[count / 50];
    work->usual[1] = values[count - count / 50 - (count > 0)];
    for (size_t i = 0; i < count; i++)
        values[i] = value_at(work, work->anchors[i]);
}

/* The root keeps the strongest edges from deciding alone. */
static inline double unlikeness(double one, double other) {
    return sqrt(fabs(one - other));
}

/* The mean unlikeness of voxels that are `lag` apart; NaN if there are none. */
static double difference(const study *work, size_t lag) {
    if (lag <= LONGEST_UNEVEN_AXIS)
        return work->near_differences[lag];
    double sum = 0, pairs = 0;
    for (size_t i = 0; i < work->anchor_count; i++) {
        const size_t index = work->anchors[i];
        if (index + lag >= work->count && index < lag)
            continue;
        const size_t other = index + lag < work->count ? index + lag : index - lag;
        sum += unlikeness(value_at(work, other), work->anchor_values[i]);
        pairs++;
    }
    return sum / pairs;
}

/* All the short lags at once, which is far quicker than one by one. */
static void tabulate_near_differences(study *work) {
    double *sums = work->near_differences, run[LONGEST_UNEVEN_AXIS + 1];
    int ending_at[LONGEST_UNEVEN_AXIS + 2] = {0};
    for (size_t i = 0; i < work->anchor_count; i++) {
        const size_t length = min_size(COUNT_OF(run), work->count - work->anchors[i]);
        voxels_to_doubles(work->voxels, work->known.type, work->anchors[i], length, run);
        const double anchor = work->anchor_values[i];
        for (size_t lag = 0; lag < length; lag++)
            sums[lag] += unlikeness(tamed(work, run[lag]), anchor);
        ending_at[length]++;
    }
    for (int lag = 0, pairs = (int)work->anchor_count; lag <= LONGEST_UNEVEN_AXIS; lag++) {
        pairs -= ending_at[lag];
        sums[lag] /= pairs;
    }
}

/* How much more alike voxels are `length` steps apart than half as far; 0 if it cannot tell. */
static double contrast(const study *work, size_t length, size_t step) {
    if (2 * length * step > work->count)
        return 0;
    const double near = difference(work, length * step), far = difference(work, length / 2 * step);
    const double found = log(1.02 * far / (near + 0.02 * far));
    return isfinite(found) ? found : 0;
}

/* The bytes that the voxels may fill. */
static uint64_t room(const study *work) {
    return work->file_length - (work->known.offset > 0 ? (uint64_t)work->known.offset : 0);
}

/* Whether runs of `voxels` fill the file, but for a header that could be there. */
static bool fits(const study *work, uint64_t voxels, int last_axis) {
    const uint64_t rest = room(work) % (voxels * work->size);
    const bool may_have_header = work->known.offset < 0 && last_axis <= LONGEST_UNEVEN_AXIS;
    return voxels * work->size <= room(work) &&
           (rest == 0 || (may_have_header && rest <= LONGEST_HEADER));
}

static ranking rank_rows(const study *work) {
    ranking rows = {.capacity = ROWS_TRIED};
    for (int width = 2; width <= LONGEST_AXIS; width++) {
        const bool even = room(work) % ((size_t)width * work->size) == 0;
        if (!even && !fits(work, (uint64_t)width, width))
            continue;
        const double found = contrast(work, (size_t)width, 1);
        const double from_cube = fabs(log(width / cbrt((double)room(work) / (double)work->size)));
        rank(&rows, (candidate){.dims = {width},
                                .row_contrast = found,
                                .score = found - !even * HEADER_PENALTY - 0.002 * from_cube});
    }
    return rows;
}

/* Where the bytes are silent, squat shapes and square slices are the likelier. */
static double shape_penalty(const int dims[3]) {
    return 0.004 * fabs(log((double)dims[0] / dims[1])) +
           0.002 * fabs(log((double)dims[1] / dims[2]));
}

static void rank_slices(const study *work, candidate entry, ranking *shapes) {
    const size_t width = (size_t)entry.dims[0];
    for (int height = 2; height <= LONGEST_AXIS; height++) {
        const uint64_t slice = width * (size_t)height, depth = room(work) / work->size / slice;
        if (!fits(work, slice, height) || depth > MAX_AXIS_VOXELS)
            continue;
        entry.dims[1] = height;
        entry.dims[2] = (int)depth;
        entry.offset = work->file_length - depth * slice * work->size;
        const bool has_header = work->known.offset < 0 && entry.offset > 0;
        if (has_header && (depth < 2 || entry.row_contrast < CLEAR_CONTRAST))
            continue;
        entry.slice_contrast = depth > 1 ? contrast(work, (size_t)height, width) : 0;
        entry.score = entry.row_contrast + entry.slice_contrast - has_header * HEADER_PENALTY -
                      shape_penalty(entry.dims);
        rank(shapes, entry);
    }
}

static void rank_shapes(const study *work, ranking *shapes) {
    const int *dims = work->known.dims;
    if (dims[0] == 0) {
        const ranking rows = rank_rows(work);
        for (int i = 0; i < rows.count; i++)
            rank_slices(work, rows.best[i], shapes);
        return;
    }
    const double bytes = (double)dims[0] * dims[1] * dims[2] * (double)work->size;
    if (bytes > (double)room(work) || (work->known.offset >= 0 && bytes != (double)room(work)))
        return;
    candidate only = {.dims = {dims[0], dims[1], dims[2]},
                      .offset = work->file_length - (uint64_t)bytes};
    if (only.offset <= LONGEST_HEADER)
        only.row_contrast = only.slice_contrast = contrast(work, (size_t)dims[0], 1);
    rank(shapes, only);
}

static bool is_clear(const ranking *shapes) {
    const candidate *best = shapes->best;
    return shapes->count > 0 && fmin(best->row_contrast, best->slice_contrast) > CLEAR_CONTRAST &&
           (shapes->count == 1 || best->score - best[1].score > CLEAR_LEAD);
}

vxm_status guess_shapes(raw_sample *sample, vxm_raw_shape known, raw_guesses *guesses,
                        vxm_report *report) {
    *guesses = (raw_guesses){0};
    TRY(report_progress(report, "guessing the shape", 0));
    if (known.offset >= 0 && (uint64_t)known.offset >= sample->file_length)
        return VXM_OK;
    guess_type(sample, &known);
    const size_t size = vxm_type_size(known.type);
    stored_volume run = {
        .info = {.dims = {(int)(sample->bytes.size / size), 1, 1}, .type = known.type},
        .voxels = sample->bytes,
        .swapped = endian_is_swapped(known.endian)};
    TRY(stored_unswap(&run, report));
    study work = {.voxels = sample->bytes.bytes,
                  .count = sample->bytes.size / size,
                  .size = size,
                  .known = known,
                  .usual = {-1e300, 1e300},
                  .file_length = sample->file_length};
    choose_anchors(&work);
    tabulate_near_differences(&work);
    ranking shapes = {.capacity = MAX_GUESSES};
    rank_shapes(&work, &shapes);
    guesses->clear = is_clear(&shapes);
    for (; guesses->count < shapes.count; guesses->count++) {
        const candidate *entry = &shapes.best[guesses->count];
        memcpy(known.dims, entry->dims, sizeof known.dims);
        known.offset = (int64_t)entry->offset;
        guesses->shapes[guesses->count] = known;
    }
    return VXM_OK;
}
