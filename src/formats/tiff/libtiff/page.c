/* Decodes a TIFF page, block by block. A block is a strip or a tile. */
#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/element.h"
#include "formats/tiff/libtiff/library.h"

typedef struct {
    tiff_handle handle;
    const page_shape *shape;
    bool tiled;
    size_t block_width, block_height, row_bytes;
    uint16_t plane;       /* that holds the sample */
    size_t first, stride; /* of the sample in a block's row, in samples */
} page_decoder;

/* libtiff leaves whole bytes in this machine's order; other widths are packed, high bits first. */
static uint64_t sample_at(const uint8_t *row, size_t index, size_t bits) {
    if (bits % 8 == 0)
        return unsigned_at(row + index * bits / 8, bits / 8, NATIVE_ENDIAN);
    const size_t first = index * bits / 8, end = divide_up((index + 1) * bits, 8);
    const uint64_t bytes = unsigned_at(row + first, end - first, VXM_BIG_ENDIAN);
    return bytes >> (8 * end - (index + 1) * bits) & ((1ULL << bits) - 1);
}

/* For samples that no voxel type matches. */
static void widen_samples(const page_decoder *decoder, const uint8_t *row, size_t count,
                          void *values) {
    const page_shape *shape = decoder->shape;
    const size_t size = vxm_type_size(shape->type);
    const uint64_t sign = shape->format == SAMPLEFORMAT_INT ? 1ULL << (shape->bits - 1) : 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = sample_at(row, decoder->first + i * decoder->stride, shape->bits);
        const uint64_t value = (bits ^ sign) - sign;
        if (shape->type == VXM_FLOAT64)
            ((double *)values)[i] = sign ? (double)(int64_t)value : (double)value;
        else if (shape->type == VXM_FLOAT32)
            ((float *)values)[i] = (float)half_value((unsigned)value);
        else if (size == 4)
            ((uint32_t *)values)[i] = (uint32_t)value;
        else if (size == 2)
            ((uint16_t *)values)[i] = (uint16_t)value;
        else
            ((uint8_t *)values)[i] = (uint8_t)value;
    }
}

static vxm_status decode_block(page_decoder *decoder, size_t x, size_t y, size_t rows,
                               uint8_t *bytes, vxm_report *report) {
    const tiff_library *library = decoder->handle.library;
    TIFF *tiff = decoder->handle.tiff;
    const uint32_t block =
        decoder->tiled ? library->ComputeTile(tiff, (uint32_t)x, (uint32_t)y, 0, decoder->plane)
                       : library->ComputeStrip(tiff, (uint32_t)y, decoder->plane);
    const tmsize_t size =
        (tmsize_t)((decoder->tiled ? decoder->block_height : rows) * decoder->row_bytes);
    const tmsize_t got = (decoder->tiled ? library->ReadEncodedTile
                                         : library->ReadEncodedStrip)(tiff, block, bytes, size);
    return got == size && !decoder->handle.damaged ? VXM_OK : tiff_fail(&decoder->handle, report);
}

static vxm_status read_block(page_decoder *decoder, size_t x, size_t y, buffer *scratch,
                             uint8_t *values, vxm_report *report) {
    const page_shape *shape = decoder->shape;
    const size_t size = vxm_type_size(shape->type), width = (size_t)shape->width;
    const size_t rows = min_size(decoder->block_height, (size_t)shape->height - y);
    const size_t columns = min_size(decoder->block_width, width - x);
    uint8_t *corner = values + (y * width + x) * size;
    if (shape->exact && !decoder->tiled && decoder->stride == 1)
        return decode_block(decoder, x, y, rows, corner, report);

    TRY(buffer_reserve(scratch, decoder->block_height * decoder->row_bytes, "a slice", report));
    TRY(decode_block(decoder, x, y, rows, scratch->bytes, report));
    for (size_t row = 0; row < rows; row++) {
        const uint8_t *from = scratch->bytes + row * decoder->row_bytes;
        uint8_t *to = corner + row * width * size;
        if (shape->exact)
            gather_samples(from + decoder->first * size, size, decoder->stride, columns, to);
        else
            widen_samples(decoder, from, columns, to);
    }
    return VXM_OK;
}

static vxm_status prepare_coding(const tiff_handle *handle, vxm_report *report) {
    const tiff_library *library = handle->library;
    const int compression = tiff_short(handle, TIFFTAG_COMPRESSION);
    if (!library->IsCODECConfigured((uint16_t)compression))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "libtiff cannot decode its compression, number %d; export it with LZW, Deflate "
                    "or none",
                    compression);
    if (tiff_long(handle, TIFFTAG_IMAGEDEPTH) > 1)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its pages have an ImageDepth; export it with one slice on each page");
    if (tiff_short(handle, TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR)
        return VXM_OK;
    uint16_t across = 1, down = 1;
    if (compression == COMPRESSION_JPEG)
        library->SetField(handle->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    else
        library->GetFieldDefaulted(handle->tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    if (across != 1 || down != 1)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its colours are subsampled; export it as RGB or as grey");
    return VXM_OK;
}

static vxm_status prepare_blocks(page_decoder *decoder, int sample, vxm_report *report) {
    const tiff_handle *handle = &decoder->handle;
    const page_shape *shape = decoder->shape;
    const bool planar = tiff_short(handle, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    decoder->plane = planar ? (uint16_t)sample : 0;
    decoder->first = planar ? 0 : (size_t)sample;
    decoder->stride = planar ? 1 : (size_t)shape->samples;
    decoder->tiled = handle->library->IsTiled(handle->tiff);
    decoder->block_width = decoder->tiled ? tiff_long(handle, TIFFTAG_TILEWIDTH) : shape->width;
    decoder->block_height = decoder->tiled
                                ? tiff_long(handle, TIFFTAG_TILELENGTH)
                                : min_size(tiff_long(handle, TIFFTAG_ROWSPERSTRIP), shape->height);
    decoder->row_bytes = divide_up(decoder->block_width * decoder->stride * shape->bits, 8);
    const double bytes = (double)decoder->row_bytes * (double)decoder->block_height;
    const double page = (double)(shape->width * shape->height) * shape->samples * shape->bits / 8;
    if (bytes == 0 || bytes > 4 * page + (64 << 20))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its tiles of %zux%zu are empty or far larger than its pages; export it again",
                    decoder->block_width, decoder->block_height);
    return VXM_OK;
}

static vxm_status read_page(page_decoder *decoder, const tiff_page *page, int sample,
                            buffer *scratch, uint8_t *values, vxm_report *report) {
    if (!decoder->handle.library->SetSubDirectory(decoder->handle.tiff, page->directory))
        return tiff_fail(&decoder->handle, report);
    *decoder->handle.complaint = '\0';
    TRY(prepare_coding(&decoder->handle, report));
    TRY(prepare_blocks(decoder, sample, report));
    for (size_t y = 0; y < (size_t)page->shape.height; y += decoder->block_height)
        for (size_t x = 0; x < (size_t)page->shape.width; x += decoder->block_width)
            TRY(read_block(decoder, x, y, scratch, values, report));
    return VXM_OK;
}

vxm_status tiff_page_read(const tiff_library *library, const char *path, const tiff_page *page,
                          int sample, buffer *scratch, uint8_t *values, vxm_report *report) {
    /* The first directory is left unread. Plain strips are chopped up if they pass through
     * `scratch`, and read whole if not. */
    const char *mode = page->shape.samples > 1 || !page->shape.exact ? "rmhC" : "rmhc";
    page_decoder decoder = {.shape = &page->shape};
    TRY(tiff_open(&decoder.handle, library, path, mode, report));
    const vxm_status status = read_page(&decoder, page, sample, scratch, values, report);
    tiff_close(&decoder.handle);
    return status;
}
