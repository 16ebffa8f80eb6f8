/* The bytes of a number each have habits of their own, and the right reading of them is smooth. */
#include <stdlib.h>

#include "base/numbers.h"
#include "formats/raw/raw.h"
#include "formats/samples.h"

enum { WORD = 8, MAX_SPOTS = 8192, MAX_TRIES = 1 << 20, BINS = 32 };

/* Places where a word differs from the next. */
typedef struct {
    const uint8_t *at[MAX_SPOTS];
    size_t count;
    const buffer *sample;
} busy_spots;

static void find_busy_spots(const buffer *bytes, busy_spots *spots) {
    const size_t words = bytes->size / WORD;
    spots->count = 0;
    spots->sample = bytes;
    for (size_t i = 0; i + 1 < min_size(words, MAX_TRIES) && spots->count < MAX_SPOTS; i++) {
        const uint8_t *word = bytes->bytes + WORD * scattered(i, words - 1);
        if (memcmp(word, word + WORD, WORD) != 0)
            spots->at[spots->count++] = word;
    }
}

static int bin_of(int value) {
    return value < 16 ? value : 15 + value / 16;
}

/* From 0 to 1: how unlike two bytes of a word are, in their values or in their steps to the byte
 * `lag` further on. */
static double unlikeness(const busy_spots *spots, int lane, int other_lane, int lag) {
    int balance[BINS] = {0}, total = 0;
    for (size_t i = 0; i < spots->count; i++) {
        const uint8_t *one = spots->at[i] + lane, *other = spots->at[i] + other_lane;
        balance[bin_of(lag ? abs(one[lag] - *one) : *one)]++;
        balance[bin_of(lag ? abs(other[lag] - *other) : *other)]--;
    }
    for (int bin = 0; bin < BINS; bin++)
        total += abs(balance[bin]);
    return total / (2.0 * (double)spots->count);
}

/* The size whose two halves differ wherever they lie in a word. */
static int guess_size(const busy_spots *spots) {
    const double chance = 2 / sqrt((double)spots->count + 1);
    for (int size = WORD; size > 1 && spots->count > 0; size /= 2) {
        for (int lane = 0; lane < size / 2; lane++) {
            const int other = lane + size / 2;
            if (fmax(unlikeness(spots, lane, other, 0), unlikeness(spots, lane, other, WORD)) >
                chance + (size == 8 ? 0.5 : 0.2))
                return size;
        }
    }
    for (size_t i = 0; i < spots->count; i++) /* 8 bits stretched to 16 repeat each byte */
        for (int lane = 0; lane < WORD; lane += 2)
            if (spots->at[i][lane] != spots->at[i][lane + 1])
                return 1;
    return spots->count > 0 ? 2 : 1;
}

typedef struct {
    double mean_step, mean_step_bits;
    double tiny_share, huge_share; /* of the floats that are not zero */
    bool below_minus_one;
} reading;

static reading try_reading(const busy_spots *spots, vxm_type type, vxm_endian endian) {
    const size_t size = vxm_type_size(type);
    reading found = {0};
    double count = 0, not_zero = 0;
    for (size_t i = 0; i < spots->count; i++) {
        for (const uint8_t *at = spots->at[i]; at < spots->at[i] + WORD; at += size, count++) {
            const double value = element_value(at, type, endian);
            const double step = fabs(element_value(at + size, type, endian) - value);
            const uint64_t bits = unsigned_at(at, size, endian);
            /* A NaN that a program wrote has no bits set below its top 16. */
            const bool is_plain_nan = isnan(value) && bits << (size == 4 ? 48 : 16) == 0;
            not_zero += value != 0;
            found.tiny_share += value != 0 && fabs(value) < 1e-37;
            found.huge_share += !is_plain_nan && !(fabs(value) < 1e20);
            found.mean_step += step;
            found.mean_step_bits +=
                log2(1 + fabs((double)unsigned_at(at + size, size, endian) - (double)bits));
            found.below_minus_one |= value < -1;
        }
    }
    found.tiny_share /= fmax(1, not_zero);
    found.huge_share /= fmax(1, not_zero);
    found.mean_step /= count;
    found.mean_step_bits /= count;
    return found;
}

/* Lower is likelier. */
static double oddness(const busy_spots *spots, vxm_type type, vxm_endian endian) {
    const reading found = try_reading(spots, type, endian);
    return found.mean_step_bits +
           (type >= VXM_FLOAT32 ? 30 * found.tiny_share + 100 * found.huge_share : 0);
}

static vxm_endian guess_endian(const busy_spots *spots, vxm_type type, vxm_endian known) {
    if (known != VXM_ENDIAN_AUTO)
        return known;
    const double rarity_of_big = 0.25;
    const bool is_big = oddness(spots, type, VXM_BIG_ENDIAN) + rarity_of_big <
                        oddness(spots, type, VXM_LITTLE_ENDIAN);
    return is_big ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN;
}

/* Whether values lie a little below zero, and all but none at the far ends of the signed range. */
static bool has_rare_negatives(const buffer *sample, size_t size, vxm_endian endian) {
    const size_t top = endian == VXM_BIG_ENDIAN ? 0 : size - 1;
    size_t negative = 0, extreme = 0;
    for (const uint8_t *at = sample->bytes; at < sample->bytes + sample->size; at += size) {
        negative += at[top] >= 0xe0 && at[size - 1 - top] != 0xff;
        extreme += at[top] >= 0x7c && at[top] < 0xe0;
    }
    return negative > 100 * extreme;
}

/* Read as floats, most integers are tiny or not numbers at all. */
static bool holds_floats(const busy_spots *spots, vxm_endian known) {
    const reading found = try_reading(spots, VXM_FLOAT32, guess_endian(spots, VXM_FLOAT32, known));
    return found.tiny_share < 0.5 && found.huge_share < 0.05;
}

static vxm_type type_of_size(const busy_spots *spots, size_t size, vxm_endian known) {
    if (size == 8)
        return VXM_FLOAT64;
    if (size == 4 && holds_floats(spots, known))
        return VXM_FLOAT32;
    const vxm_type plain = size == 1 ? VXM_UINT8 : size == 2 ? VXM_UINT16 : VXM_UINT32;
    const vxm_type with_sign = plain + 1;
    const vxm_endian endian = guess_endian(spots, plain, known);
    if (size > 1 && has_rare_negatives(spots->sample, size, endian))
        return with_sign;
    /* Signed values read as unsigned leap whenever they cross zero. */
    const reading signed_reading = try_reading(spots, with_sign, endian);
    const double gain = try_reading(spots, plain, endian).mean_step / signed_reading.mean_step;
    return signed_reading.below_minus_one && gain > (size == 1 ? 3 : 1.5) ? with_sign : plain;
}

void guess_type(const raw_sample *sample, vxm_raw_shape *shape) {
    busy_spots spots;
    find_busy_spots(&sample->bytes, &spots);
    if (shape->type == VXM_TYPE_AUTO)
        shape->type = type_of_size(&spots, (size_t)guess_size(&spots), shape->endian);
    shape->endian = guess_endian(&spots, shape->type, shape->endian);
}
