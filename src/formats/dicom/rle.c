#include "formats/dicom/rle.h"

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/samples.h"

enum { HEADER_SIZE = 64, MAX_SEGMENTS = 15 };

/* Fills every `stride`th byte. False if the segment ends too soon. */
static bool decode_segment(const uint8_t *next, const uint8_t *end, size_t count, size_t stride,
                           uint8_t *bytes) {
    while (count > 0) {
        if (end - next < 2)
            return false;
        const size_t code = *next++;
        if (code == 128)
            continue;
        const bool literal = code < 128;
        const size_t run = min_size(literal ? code + 1 : 257 - code, count);
        if (literal && run > (size_t)(end - next))
            return false;
        for (size_t i = 0; i < run; i++)
            bytes[i * stride] = next[literal ? i : 0];
        next += literal ? run : 1;
        bytes += run * stride;
        count -= run;
    }
    return true;
}

/* A segment holds one byte of each of a channel's samples, the highest byte first. */
static bool decode_channel(const uint8_t *packed, size_t size, size_t channel, size_t sample_size,
                           size_t count, uint8_t *samples) {
    const size_t segments = size >= HEADER_SIZE ? unsigned_at(packed, 4, VXM_LITTLE_ENDIAN) : 0;
    if (segments > MAX_SEGMENTS || segments < (channel + 1) * sample_size)
        return false;
    for (size_t byte = 0; byte < sample_size; byte++) {
        const size_t segment = channel * sample_size + byte;
        const uint8_t *entry = packed + 4 * (segment + 1);
        const size_t start = unsigned_at(entry, 4, VXM_LITTLE_ENDIAN);
        const size_t end =
            segment + 1 < segments ? unsigned_at(entry + 4, 4, VXM_LITTLE_ENDIAN) : size;
        const size_t place = NATIVE_ENDIAN == VXM_BIG_ENDIAN ? byte : sample_size - 1 - byte;
        if (start < HEADER_SIZE || start > end || end > size ||
            !decode_segment(packed + start, packed + end, count, sample_size, samples + place))
            return false;
    }
    return true;
}

vxm_status rle_decode(const uint8_t *packed, size_t size, size_t channel, size_t sample_size,
                      size_t count, uint8_t *samples, vxm_report *report) {
    if (!decode_channel(packed, size, channel, sample_size, count, samples))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its RLE data is cut short or corrupt; copy or export it again");
    return VXM_OK;
}
