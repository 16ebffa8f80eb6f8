#include "formats/slices/png_slice.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/report.h"
#include "formats/common/samples.h"
#include "formats/data/layers.h"

#pragma GCC diagnostic ignored "-Wunused-function" /* which is judged at the file's end */

/* stb_image inflates for as long as the data goes on, and passes its allocator no context. */
static _Thread_local struct {
    size_t growth_limit;
    bool ran_out;
} allocator;

static void *reallocate(void *block, size_t size) {
    void *moved = realloc(block, size);
    allocator.ran_out |= !moved && size > 0;
    return moved;
}

#define STBI_MALLOC(size) reallocate(NULL, size)
#define STBI_FREE free
#define STBI_REALLOC(block, size)                                                                  \
    ((size_t)(size) > allocator.growth_limit ? NULL : reallocate(block, size))
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STB_IMAGE_STATIC
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#include <stb_image.h>
#pragma GCC diagnostic pop

enum { SIGNATURE_SIZE = 8, CHUNK_FRAME_SIZE = 12, HEADER_SIZE = 26, MAX_DECODED_BYTES = 1 << 30 };

bool has_png_signature(const uint8_t head[8]) {
    return memcmp(head, "\x89PNG\r\n\x1a\n", SIGNATURE_SIZE) == 0;
}

static vxm_status fail_as_corrupt(const char *cause, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT,
                "the file is cut short or corrupt (%s); copy or export it again", cause);
}

vxm_status png_read_shape(const input_file *file, page_shape *shape, vxm_report *report) {
    static const int samples_by_color_type[8] = {[0] = 1, [2] = 3, [3] = 3, [4] = 2, [6] = 4};
    uint8_t head[HEADER_SIZE];
    TRY(input_read(file, 0, head, sizeof head, report));
    const int bits = head[24] == 16 ? 16 : 8;
    *shape = (page_shape){.width = (int64_t)unsigned_at(head + 16, 4, VXM_BIG_ENDIAN),
                          .height = (int64_t)unsigned_at(head + 20, 4, VXM_BIG_ENDIAN),
                          .samples = head[25] < 8 ? samples_by_color_type[head[25]] : 0,
                          .bits = bits,
                          .type = integer_sample_type(bits, false)};
    if (!has_png_signature(head) || memcmp(head + 12, "IHDR", 4) != 0 || shape->samples == 0)
        return fail_as_corrupt("it has no PNG header", report);

    const double pixels = (double)shape->width * (double)shape->height;
    if (pixels * head[24] / 8 > DEFLATE_BEST_RATIO * (double)file->size)
        return fail_as_corrupt("it is too small for its pixels", report);
    if (pixels * shape->samples * bits / 8 > MAX_DECODED_BYTES || file->size > MAX_DECODED_BYTES)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "at %" PRId64 "x%" PRId64 " it is past the limit of 1 GiB for a PNG; export it "
                    "as TIFF",
                    shape->width, shape->height);
    return VXM_OK;
}

/* stb_image checks no checksums, so it would show a damaged slice without a word. */
static vxm_status check_chunks(const uint8_t *bytes, size_t size, vxm_report *report) {
    for (size_t at = SIGNATURE_SIZE; size - at >= CHUNK_FRAME_SIZE;) {
        const size_t length = unsigned_at(bytes + at, 4, VXM_BIG_ENDIAN);
        const uint8_t *name = bytes + at + 4;
        if (length > size - at - CHUNK_FRAME_SIZE)
            break;
        const bool critical = !(name[0] & 0x20);
        if (critical && libdeflate_crc32(0, name, 4 + length) !=
                            unsigned_at(name + 4 + length, 4, VXM_BIG_ENDIAN))
            return fail_as_corrupt("a checksum is wrong", report);
        if (memcmp(name, "IEND", 4) == 0)
            return VXM_OK;
        at += CHUNK_FRAME_SIZE + length;
    }
    return fail_as_corrupt("its end is missing", report);
}

vxm_status png_read_samples(const input_file *file, const page_shape *shape, int sample,
                            buffer *scratch, uint8_t *values, vxm_report *report) {
    TRY(buffer_reserve(scratch, file->size, "a slice", report));
    TRY(input_read(file, 0, scratch->bytes, file->size, report));
    TRY(check_chunks(scratch->bytes, file->size, report));

    const size_t size = vxm_type_size(shape->type), count = (size_t)(shape->width * shape->height);
    allocator.ran_out = false;
    allocator.growth_limit = 4 * (count * shape->samples * size + file->size) + (1 << 16);
    int width, height, samples;
    const int length = (int)file->size;
    void *pixels = size == 2 ? (void *)stbi_load_16_from_memory(scratch->bytes, length, &width,
                                                                &height, &samples, shape->samples)
                             : stbi_load_from_memory(scratch->bytes, length, &width, &height,
                                                     &samples, shape->samples);
    const bool decoded = pixels && width == shape->width && height == shape->height;
    if (decoded)
        gather_samples((uint8_t *)pixels + sample * size, size, shape->samples, count, values);
    free(pixels);
    if (!decoded && allocator.ran_out)
        return FAIL_OUT_OF_MEMORY(report);
    return decoded ? VXM_OK : fail_as_corrupt("its pixels do not decode", report);
}
