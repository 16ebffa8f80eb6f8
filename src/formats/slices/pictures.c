#include "formats/slices/pictures.h"

#include <inttypes.h>
#include <spng.h>
#include <string.h>

#include "base/report.h"
#include "formats/data/stream.h"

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

bool has_png_signature(const uint8_t head[8]) {
    return memcmp(head, "\x89PNG\r\n\x1a\n", 8) == 0;
}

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
                                                                    : SPNG_FMT_PNG;
    const size_t size = page_bytes(shape);
    TRY(buffer_reserve(pixels, size, "a slice", report));
    TRY(check_png(spng_decode_chunks(png), report)); /* those before the pixels */
    const uint64_t start = in->offset;
    TRY(check_png(spng_decode_image(png, pixels->bytes, size, format, 0), report));
    if (in->offset - start > 4 * size + 4096)
        return fail_as_corrupt("it has far more data than pixels", report);
    TRY(check_png(spng_decode_chunks(png), report)); /* those after, of which it forgives a cut */
    return in->offset > in->file->size ? fail_as_corrupt("its end is missing", report) : VXM_OK;
}

vxm_status picture_read(const input_file *file, page_shape *shape, buffer *pixels,
                        vxm_report *report) {
    spng_ctx *png = spng_ctx_new(0);
    if (!png)
        return FAIL_OUT_OF_MEMORY(report);
    const vxm_status status = decode_png(png, &(png_stream){file, 0}, shape, pixels, report);
    spng_ctx_free(png);
    return status;
}
