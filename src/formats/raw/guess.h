/* Working out a raw file's shape from its bytes. */
#pragma once

#include "base/buffer.h"
#include "formats/format.h"

/* Words of 8 bytes from the middle of a file, counted from its end, as a header may be of any size.
 * Of a folder, the same piece of several files in a row. */
typedef struct {
    buffer bytes;
    size_t piece_size;
    uint64_t file_length;
    bool is_slice; /* the file is one of many, so it may well have a depth of 1 */
} raw_sample;

/* Fills in what `shape` leaves automatic of its type and byte order. */
void guess_type(const raw_sample *sample, vxm_raw_shape *shape);

enum { MAX_GUESSES = 16, LONGEST_HEADER = 1 << 16 };

typedef struct {
    int count;
    bool clear; /* the first is much likelier than any other */
    vxm_raw_shape shapes[MAX_GUESSES];
} raw_guesses;

/* Every guess keeps what `known` gives; its offset is -1 if it gives none. The sample is left in
 * this machine's byte order. */
vxm_status guess_shapes(raw_sample *sample, vxm_raw_shape known, raw_guesses *guesses,
                        vxm_report *report);

/* Spreads the numbers 0, 1, 2 and so on evenly, but with no period, over those below `count`. */
static inline size_t scattered(size_t number, size_t count) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (size_t)((double)(number * golden_ratio >> 11) * 0x1p-53 * (double)count);
}
