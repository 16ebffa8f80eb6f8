/* A voxel is like the one a row further on, and unlike the one half a row further on. The same
 * goes for slices. So the right lengths of a row and of a slice stand out among all distances. */
#include <stdlib.h>

#include "base/numbers.h"
#include "formats/raw/raw.h"

enum {
    MAX_ANCHORS = 3000,
    MAX_TRIES = 1 << 21,
    LONGEST_AXIS = 1 << 14,
    LONGEST_UNEVEN_AXIS = 4096, /* of those that leave room for a header */
    ROWS_TRIED = 12,
};

/* In the units of a score, which is the logarithm of a contrast. */
static const double HEADER_PENALTY = 0.06, CLEAR_CONTRAST = 0.05, CLEAR_LEAD = 0.015;

typedef struct {
    const raw_sample *sample;
    size_t size, count, piece; /* a voxel's bytes; the voxels in all, and from one file */
    vxm_raw_shape known;
    uint64_t room; /* the bytes that the voxels may fill */
    double next_file_difference;
    double usual[2]; /* the range of all but the most extreme values */
    size_t anchor_count;
    size_t anchors[MAX_ANCHORS]; /* voxels that differ from a neighbour */
    double anchor_values[MAX_ANCHORS];
    double near_differences[LONGEST_UNEVEN_AXIS + 1];
} study;

typedef struct {
    int dims[3];
    uint64_t offset;
    bool has_header; /* that was not given */
    double row_contrast, slice_contrast, alignment, score;
} candidate;

typedef struct {
    int count, capacity;
    candidate best[MAX_GUESSES + 1]; /* with room for the one that drops out */
} ranking;

static void rank(ranking *list, candidate entry) {
    int place = list->count;
    for (; place > 0 && list->best[place - 1].score < entry.score; place--)
        list->best[place] = list->best[place - 1];
    list->best[place] = entry;
    list->count = min_int(list->count + 1, list->capacity);
}

static inline double tamed(const study *work, double value) {
    return clamp(value, work->usual[0], work->usual[1]);
}

static double value_at(const study *work, size_t index) {
    double value;
    voxels_to_doubles(work->sample->bytes.bytes, work->known.type, index, 1, &value);
    return tamed(work, value);
}

static int compare_doubles(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) -
           (*(const double *)one < *(const double *)other);
}

/* An edge shows a shift, where noise does not. So of a few voxels that differ from a neighbour, the
 * one on the steepest slope is kept. */
static void choose_anchors(study *work) {
    double *values = work->anchor_values, steepest = -1;
    size_t count = 0, busy = 0;
    for (size_t i = 0; i + 1 < min_size(work->count, MAX_TRIES) && count < MAX_ANCHORS; i++) {
        const size_t index = scattered(i, work->count - 1);
        if (value_at(work, index) == value_at(work, index + 1))
            continue;
        const double slope = fabs(value_at(work, min_size(index + 4, work->count - 1)) -
                                  value_at(work, index - min_size(index, 3)));
        if (slope > steepest) {
            steepest = slope;
            work->anchors[count] = index + count % 2; /* one side would favour a slanted row */
        }
        if (++busy % (work->count > 1 << 16 ? 4 : 1) == 0) {
            values[count] = value_at(work, work->anchors[count]);
            count++;
            steepest = -1;
        }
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

/* The mean unlikeness of voxels that are `lag` apart in a run of `span`; NaN if there are none. */
static double difference_within(const study *work, size_t lag, size_t span) {
    double sum = 0, pairs = 0;
    for (size_t i = 0; i < work->anchor_count; i++) {
        const size_t index = work->anchors[i], place = span == work->count ? index : index % span;
        if (place + lag >= span && place < lag)
            continue;
        const size_t other = place + lag < span ? index + lag : index - lag;
        sum += unlikeness(value_at(work, other), work->anchor_values[i]);
        pairs++;
    }
    return sum / pairs;
}

static double difference(const study *work, size_t lag) {
    return lag <= LONGEST_UNEVEN_AXIS ? work->near_differences[lag]
                                      : difference_within(work, lag, work->piece);
}

/* All the short lags at once, which is far quicker than one by one. */
static void tabulate_near_differences(study *work) {
    double *sums = work->near_differences, run[LONGEST_UNEVEN_AXIS + 1];
    int ending_at[LONGEST_UNEVEN_AXIS + 2] = {0};
    for (size_t i = 0; i < work->anchor_count; i++) {
        const size_t length = min_size(COUNT_OF(run), work->piece - work->anchors[i] % work->piece);
        voxels_to_doubles(work->sample->bytes.bytes, work->known.type, work->anchors[i], length,
                          run);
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

static double log_ratio(double far, double near) {
    const double found = log(1.02 * far / (near + 0.02 * far));
    return isfinite(found) ? found : 0;
}

/* How much more alike voxels are `lag` apart than half as far; 0 if it cannot tell. The half is a
 * whole number of `step`s, which for slices is the likeliest row of about that width: by its own
 * row, a shape that is slightly off would gain from being sheared. */
static double contrast(const study *work, size_t lag, size_t step) {
    if (2 * lag > work->piece || lag < 2 * step)
        return 0;
    return log_ratio(difference(work, (lag + step / 2) / step / 2 * step), difference(work, lag));
}

/* How much more alike voxels are some `lag`s apart than if the lag were a `step` longer or shorter.
 * In fine or noisy data one step is lost, but it adds up over several rows or slices. */
static double alignment(const study *work, size_t lag, size_t step) {
    static const size_t counts[] = {1, 3, 7, 13};
    const size_t tries = COUNT_OF(counts);
    double sum = 0;
    for (size_t i = 0; i < tries && 2 * counts[i] * lag <= work->piece; i++) {
        const size_t far = counts[i] * lag, shear = counts[i] * step;
        sum += log_ratio(fmin(difference_within(work, far - shear, work->piece),
                              difference_within(work, far + shear, work->piece)),
                         difference_within(work, far, work->piece));
    }
    return sum / (double)tries;
}

/* Whether runs of `voxels` fill the file, but for a header that could be there. */
static bool fits(const study *work, uint64_t voxels, int last_axis) {
    const uint64_t rest = work->room % (voxels * work->size);
    const bool may_have_header = work->known.offset < 0 && last_axis <= LONGEST_UNEVEN_AXIS;
    return voxels * work->size <= work->room &&
           (rest == 0 || (may_have_header && rest <= LONGEST_HEADER));
}

static ranking rank_rows(const study *work) {
    ranking rows = {.capacity = ROWS_TRIED}, aligned = rows;
    for (int width = 2; width <= LONGEST_AXIS; width++) {
        const bool even = work->room % ((size_t)width * work->size) == 0;
        if (!even && !fits(work, (uint64_t)width, width))
            continue;
        const double found = contrast(work, (size_t)width, 1);
        const double side =
            pow((double)work->room / (double)work->size, 1.0 / (3 - work->sample->is_slice));
        rank(&rows, (candidate){.dims = {width},
                                .row_contrast = found,
                                .score = found - !even * HEADER_PENALTY -
                                         0.002 * fabs(log(width / side))});
    }
    for (int i = 0; i < rows.count; i++) {
        candidate *row = &rows.best[i];
        row->alignment = alignment(work, (size_t)row->dims[0], 1);
        row->score += row->alignment;
        rank(&aligned, *row);
    }
    return aligned;
}

/* Where the bytes are silent, squat shapes and square slices are the likelier. */
static double shape_penalty(const study *work, const int dims[3]) {
    return 0.004 * fabs(log((double)dims[0] / dims[1])) +
           0.002 * (work->sample->is_slice ? log(dims[2]) : fabs(log((double)dims[1] / dims[2])));
}

/* Such a shape is a picture, whose rows were taken for slices. */
static bool is_needle(const int dims[3]) {
    return (int64_t)dims[0] * dims[1] < 4 * (int64_t)dims[2];
}

/* In one of many files, a slice must be more like the next than the next file is. */
static bool may_be_slab(const study *work, const int dims[3]) {
    const size_t slice = (size_t)dims[0] * (size_t)dims[1];
    return !is_needle(dims) && (work->piece == work->count ||
                                difference(work, slice) < 0.95 * work->next_file_difference);
}

/* Nothing tells the header of a lone slice from its first rows. So there is a header only before a
 * square, or one shorter than a row. */
static bool may_be_lone_slice(const study *work, size_t width, size_t height, uint64_t header) {
    return work->sample->is_slice && (width == height || header < width * work->size);
}

/* Into `lists`: those that fill the file, and those that leave a header. */
static void rank_slices(const study *work, candidate entry, size_t best_width, ranking lists[2]) {
    const size_t width = (size_t)entry.dims[0];
    for (size_t height = 2; height <= LONGEST_AXIS; height++) {
        const uint64_t slice = width * height, depth = work->room / work->size / slice;
        if (!fits(work, slice, (int)height) || depth > MAX_AXIS_VOXELS)
            continue;
        entry.dims[1] = (int)height;
        entry.dims[2] = (int)depth;
        entry.offset = work->sample->file_length - depth * slice * work->size;
        entry.has_header = work->known.offset < 0 && entry.offset > 0;
        if (entry.has_header &&
            (entry.row_contrast < CLEAR_CONTRAST ||
             (depth == 1 && !may_be_lone_slice(work, width, height, entry.offset))))
            continue;
        if (work->sample->is_slice && depth > 1 && !may_be_slab(work, entry.dims))
            continue;
        entry.slice_contrast = contrast(work, slice, best_width);
        entry.score = entry.row_contrast + entry.alignment + entry.slice_contrast -
                      entry.has_header * HEADER_PENALTY - shape_penalty(work, entry.dims);
        rank(&lists[entry.has_header], entry);
    }
}

/* The anchors differ from a neighbour, which feigns rows of 2 or 3. */
static bool stands_out(const study *work, const candidate *entry) {
    return entry->dims[0] > 3 && !is_needle(entry->dims) && entry->row_contrast > CLEAR_CONTRAST &&
           (entry->slice_contrast > CLEAR_CONTRAST ||
            (work->sample->is_slice && entry->dims[2] == 1));
}

static bool is_about(int length, int other) {
    return abs(length - other) <= other / 16;
}

/* Some header fits almost any shape, whereas an exact fit is seldom chance. So an exact fit comes
 * first if it shows rows and slices nearly as well, or differs only as a drifting stack would. It
 * is then in doubt, as it does not lead. */
static void prefer_exact_fit(const study *work, ranking *shapes) {
    const candidate *leader = shapes->best;
    for (int place = 1; place < shapes->count && leader->has_header; place++) {
        const candidate exact = shapes->best[place];
        const bool is_near =
            is_about(exact.dims[0], leader->dims[0]) && is_about(exact.dims[1], leader->dims[1]);
        const bool is_as_plain = exact.row_contrast + exact.slice_contrast >
                                 0.7 * (leader->row_contrast + leader->slice_contrast);
        if (!exact.has_header && stands_out(work, &exact) && (is_near || is_as_plain)) {
            memmove(shapes->best + 1, shapes->best, (size_t)place * sizeof exact);
            shapes->best[0] = exact;
        }
    }
}

static void rank_unknown_dims(const study *work, ranking *shapes) {
    const ranking rows = rank_rows(work);
    ranking lists[2] = {{.capacity = MAX_GUESSES / 2}, {.capacity = MAX_GUESSES / 2}};
    for (int i = 0; i < rows.count; i++) {
        const candidate *rival = rows.best;
        while (!is_about(rows.best[i].dims[0], rival->dims[0]))
            rival++;
        rank_slices(work, rows.best[i], (size_t)rival->dims[0], lists);
    }
    for (const ranking *list = lists; list < lists + 2; list++) {
        for (int i = 0; i < list->count; i++) {
            candidate entry = list->best[i];
            const size_t width = (size_t)entry.dims[0];
            const double slices = alignment(work, width * (size_t)entry.dims[1], width);
            entry.score += slices;
            entry.alignment = fmin(entry.alignment, slices);
            rank(shapes, entry);
        }
    }
    prefer_exact_fit(work, shapes);
}

static void rank_known_dims(const study *work, ranking *shapes) {
    const int *dims = work->known.dims;
    const double bytes = (double)dims[0] * dims[1] * dims[2] * (double)work->size;
    if (bytes > (double)work->room || (work->known.offset >= 0 && bytes != (double)work->room))
        return;
    candidate only = {.dims = {dims[0], dims[1], dims[2]},
                      .offset = work->sample->file_length - (uint64_t)bytes};
    /* What is left over may as well come of dims that are a little off, or lack a row or a slice.
     */
    const size_t row = (size_t)dims[0], slice = row * (size_t)dims[1];
    const bool may_be_header = only.offset % ((dims[2] > 1 ? slice : row) * work->size) != 0 &&
                               alignment(work, row, 1) > 0 &&
                               alignment(work, slice, row) > -CLEAR_LEAD;
    if (only.offset <= LONGEST_HEADER && may_be_header)
        only.row_contrast = only.slice_contrast = contrast(work, row, 1);
    rank(shapes, only);
}

/* A lone slice has only its rows to go by, and most are square. A detector's has a round size, and
 * its header is often a whole row or two. */
static bool may_be_square(const study *work, const int dims[3]) {
    const bool after_header = work->known.offset < 0 && dims[0] % 64 == 0 && dims[1] > dims[0] &&
                              is_about(dims[1], dims[0]);
    return dims[2] == 1 && dims[0] != dims[1] &&
           (after_header || fmod(sqrt((double)dims[0] * dims[1]), 1) == 0);
}

static bool is_clear(const study *work, const ranking *shapes) {
    const candidate *best = shapes->best;
    if (shapes->count == 0 || !stands_out(work, best) ||
        (shapes->count > 1 && best->score - best[1].score < CLEAR_LEAD))
        return false;
    if (work->known.dims[0] > 0)
        return true;
    if (!best->has_header)
        return !may_be_square(work, best->dims);
    return best->dims[2] == 1 ? best->dims[0] == best->dims[1] : best->alignment > 0;
}

vxm_status guess_shapes(raw_sample *sample, vxm_raw_shape known, raw_guesses *guesses,
                        vxm_report *report) {
    *guesses = (raw_guesses){0};
    TRY(report_progress(report, "guessing the shape", 0));
    if (known.offset >= 0 && (uint64_t)known.offset >= sample->file_length)
        return VXM_OK;
    guess_type(sample, &known);
    const size_t size = vxm_type_size(known.type);
    if (endian_is_swapped(known.endian))
        swap_samples(sample->bytes.bytes, size, sample->bytes.size / size);
    study work = {sample,
                  size,
                  sample->bytes.size / size,
                  sample->piece_size / size,
                  known,
                  .room = sample->file_length - (known.offset > 0 ? (uint64_t)known.offset : 0),
                  .usual = {-1e300, 1e300}};
    choose_anchors(&work);
    tabulate_near_differences(&work);
    ranking shapes = {.capacity = MAX_GUESSES};
    work.next_file_difference = difference_within(&work, work.piece, work.count);
    (known.dims[0] > 0 ? rank_known_dims : rank_unknown_dims)(&work, &shapes);
    guesses->clear = is_clear(&work, &shapes);
    for (; guesses->count < shapes.count; guesses->count++) {
        const candidate *entry = &shapes.best[guesses->count];
        memcpy(known.dims, entry->dims, sizeof known.dims);
        known.offset = (int64_t)entry->offset;
        guesses->shapes[guesses->count] = known;
    }
    return VXM_OK;
}
