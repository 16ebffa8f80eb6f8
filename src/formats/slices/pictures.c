#include "formats/slices/pictures.h"

#include <inttypes.h>
#include <spng.h>
#include <string.h>

#include "base/report.h"
#include "formats/data/stream.h"

#pragma GCC diagnostic ignored "-Wunused-function" /* which is judged at the file's end */
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STB_IMAGE_STATIC
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#include <stb_image.h>
#pragma GCC diagnostic pop

enum { MAX_PICTURE_BYTES = 1 << 30 };

static vxm_status fail_as_corrupt(const char *cause, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT,
                "the file is cut short or corrupt (%s); copy or export it again", cause);
}

static vxm_status check_size(const input_file *file, const page_shape *shape, vxm_report *report) {
    const double bytes =
        (double)shape->width * (double)shape->height * shape->samples * shape->bits / 8;
    if (bytes > MAX_PICTURE_BYTES || file->size > MAX_PICTURE_BYTES)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "at %" PRId64 "x%" PRId64 " it is past the limit of 1 GiB for a picture; "
                    "export it as TIFF",
                    shape->width, shape->height);
    return VXM_OK;
}

/* ---- PNG, through libspng ---- */

typedef struct {
    const input_file *file;
    uint64_t offset;
} png_stream;

static int read_png_bytes(spng_ctx *png, void *user, void *bytes, size_t size) {
    (void)png;
    png_stream *in = user;
    in->offset += size;
    return input_read(in->file, in->offset - size, bytes, size, NULL) ? SPNG_IO_EOF : 0;
}

static vxm_status check_png(int error, vxm_report *report) {
    if (error == SPNG_EMEM)
        return FAIL_OUT_OF_MEMORY(report);
    const char *cause = error == SPNG_ESIGNATURE ? "it has no PNG header"
                        : error == SPNG_EIDAT_STREAM
                            ? "its pixels do not decode, or fail their checksum"
                            : spng_strerror(error);
    return error ? fail_as_corrupt(cause, report) : VXM_OK;
}

static vxm_status decode_png(spng_ctx *png, png_stream *in, page_shape *shape, buffer *pixels,
                             vxm_report *report) {
    static const int samples_by_color_type[] = {[0] = 1, [2] = 3, [3] = 3, [4] = 2, [6] = 4};
    struct spng_ihdr header;
    TRY(check_png(spng_set_png_stream(png, read_png_bytes, in), report));
    TRY(check_png(spng_get_ihdr(png, &header), report));
    const int bits = header.bit_depth == 16 ? 16 : 8;
    *shape = (page_shape){header.width, header.height, samples_by_color_type[header.color_type],
                          bits, .type = integer_sample_type(bits, false)};
    if ((double)header.width * header.height * header.bit_depth / 8 >
        DEFLATE_BEST_RATIO * (double)in->file->size)
        return fail_as_corrupt("it is too small for its pixels", report);
    TRY(check_size(in->file, shape, report));
    if (!pixels)
        return VXM_OK;

    const int format = header.color_type == SPNG_COLOR_TYPE_INDEXED ? SPNG_FMT_RGB8
                       : header.bit_depth < 8                       ? SPNG_FMT_G8
                                                                    : SPNG_FMT_RAW;
    const size_t size = page_bytes(shape);
    TRY(buffer_reserve(pixels, size, "a slice", report));
    TRY(check_png(spng_decode_chunks(png), report)); /* those before the pixels */
    const uint64_t start = in->offset;
    TRY(check_png(spng_decode_image(png, pixels->bytes, size, format, 0), report));
    if (bits == 16 && endian_is_swapped(VXM_BIG_ENDIAN)) /* far quicker than libspng does it */
        swap_samples(pixels->bytes, 2, size / 2);
    if (in->offset - start > 4 * size + 4096)
        return fail_as_corrupt("it has far more data than pixels", report);
    TRY(check_png(spng_decode_chunks(png), report)); /* those after, of which it forgives a cut */
    return in->offset > in->file->size ? fail_as_corrupt("its end is missing", report) : VXM_OK;
}

static vxm_status read_png(const input_file *file, page_shape *shape, buffer *pixels,
                           vxm_report *report) {
    spng_ctx *png = spng_ctx_new(SPNG_CTX_IGNORE_ADLER32); /* the chunks' checksums cover it */
    if (!png)
        return FAIL_OUT_OF_MEMORY(report);
    const vxm_status status = decode_png(png, &(png_stream){file, 0}, shape, pixels, report);
    spng_ctx_free(png);
    return status;
}

/* ---- BMP, through stb_image ---- */

static int32_t bmp_field(const uint8_t *head, size_t offset, size_t size) {
    return (int32_t)unsigned_at(head + offset, size, VXM_LITTLE_ENDIAN);
}

enum {
    BMP_PIXELS = 10,
    BMP_HEADER = 14,
    BMP_WIDTH = 18,
    BMP_HEIGHT = 22,
    BMP_PLANES = 26,
    BMP_BITS = 28,
    BMP_CODING = 30,
    BMP_END = 54
};

/* stb_image would take zeros for what a file lacks. */
static vxm_status read_bmp_shape(const input_file *file, page_shape *shape, vxm_report *report) {
    uint8_t head[BMP_END];
    TRY(input_read(file, 0, head, sizeof head, report));
    if (picture_format_of(head) != PICTURE_BMP)
        return fail_as_corrupt("it has no BMP header of Windows 3 or later", report);
    const int coding = bmp_field(head, BMP_CODING, 4);
    if (coding != 0 && coding != 3) /* which is bit masks */
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it is a compressed BMP; save it without RLE, or as PNG");
    *shape = (page_shape){bmp_field(head, BMP_WIDTH, 4), llabs(bmp_field(head, BMP_HEIGHT, 4)), 3,
                          8, .type = VXM_UINT8};
    const double row = 4 * ceil((double)shape->width * bmp_field(head, BMP_BITS, 2) / 32);
    const int start = bmp_field(head, BMP_PIXELS, 4);
    if (row <= 0 || shape->height == 0 || start < BMP_HEADER + bmp_field(head, BMP_HEADER, 4) ||
        start + row * (double)shape->height > (double)file->size)
        return fail_as_corrupt("it is too small for its pixels", report);
    return VXM_OK;
}

static vxm_status decode_bmp(const uint8_t *bytes, size_t size, const page_shape *shape,
                             uint8_t *pixels, vxm_report *report) {
    int width, height, samples;
    uint8_t *decoded = stbi_load_from_memory(bytes, (int)size, &width, &height, &samples, 3);
    const bool fits = decoded && width == shape->width && height == shape->height;
    if (fits)
        memcpy(pixels, decoded, page_bytes(shape));
    free(decoded);
    if (!decoded && strcmp(stbi_failure_reason(), "outofmem") == 0)
        return FAIL_OUT_OF_MEMORY(report);
    return fits ? VXM_OK : fail_as_corrupt("its pixels do not decode", report);
}

/* ---- Any of them ---- */

picture_format picture_format_of(const uint8_t head[PICTURE_HEAD_SIZE]) {
    if (memcmp(head, "\x89PNG\r\n\x1a\n", 8) == 0)
        return PICTURE_PNG;
    /* Raw voxels may start as these two do, so their next fields count too. */
    const int header_size = bmp_field(head, BMP_HEADER, 4);
    if (memcmp(head, "BM", 2) == 0 && header_size >= 40 && header_size <= 124 &&
        bmp_field(head, BMP_PLANES, 2) == 1)
        return PICTURE_BMP;
    const bool is_jpeg = memcmp(head, "\xff\xd8\xff", 3) == 0 && head[3] >= 0xc0 &&
                         (head[4] == 0 || head[3] == 0xe1);
    return is_jpeg ? PICTURE_JPEG : PICTURE_NONE;
}

/* For the libraries that take a whole file from memory; `bytes` has room for it. */
static vxm_status read_bmp_or_jpeg(const picture_reader *reader, const input_file *file,
                                   uint8_t *bytes, page_shape *shape, buffer *pixels,
                                   vxm_report *report) {
    TRY(input_read(file, 0, bytes, file->size, report));
    TRY(reader->jpeg ? reader->jpeg->read(bytes, file->size, shape, NULL, report)
                     : read_bmp_shape(file, shape, report));
    TRY(check_size(file, shape, report));
    if (!pixels)
        return VXM_OK;
    TRY(buffer_reserve(pixels, page_bytes(shape), "a slice", report));
    return reader->jpeg ? reader->jpeg->read(bytes, file->size, shape, pixels->bytes, report)
                        : decode_bmp(bytes, file->size, shape, pixels->bytes, report);
}

vxm_status picture_read(const picture_reader *reader, const char *path, page_shape *shape,
                        buffer *pixels, vxm_report *report) {
    input_file file;
    TRY(input_open(&file, path, report));
    vxm_status status;
    if (reader->format == PICTURE_PNG) {
        status = read_png(&file, shape, pixels, report);
    } else {
        uint8_t *bytes = malloc(file.size);
        status = bytes ? read_bmp_or_jpeg(reader, &file, bytes, shape, pixels, report)
                       : FAIL_OUT_OF_MEMORY(report);
        free(bytes);
    }
    input_close(&file);
    return status;
}
