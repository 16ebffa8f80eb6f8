#include "formats/tiff/libtiff.h"

#include <inttypes.h>
#include <string.h>
#include <tiffio.h>

#include "base/module.h"
#include "base/numbers.h"
#include "base/report.h"
#include "dataset/voxels.h"
#include "formats/files.h"

/* ---- A file that is open in libtiff ---- */

typedef struct {
    const input_file *file;
    TIFF *tiff;
    bool damaged;        /* libtiff went on past something that loses data */
    char complaint[256]; /* its first error, or that damage */
} tiff_handle;

static vxm_status fail_as_corrupt(const tiff_handle *handle, vxm_report *report) {
    return FAIL(report, VXM_ERROR_FORMAT,
                "the file is cut short or corrupt (libtiff: %s); copy or export it again",
                *handle->complaint ? handle->complaint : "cannot read it");
}

#if TIFFLIB_VERSION >= 20221213
static int on_error(TIFF *tiff, void *user, const char *module, const char *format,
                    va_list values) {
    (void)tiff, (void)module;
    tiff_handle *handle = user;
    if (!*handle->complaint)
        c_vsnprintf(handle->complaint, sizeof handle->complaint, format, values);
    return 1;
}

/* Most warnings are about private tags. These few mean that a tag or some pixels were lost. */
static int on_warning(TIFF *tiff, void *user, const char *module, const char *format,
                      va_list values) {
    (void)tiff, (void)module;
    tiff_handle *handle = user;
    char warning[sizeof handle->complaint];
    c_vsnprintf(warning, sizeof warning, format, values);
    if (strstr(warning, "IO error") || strstr(warning, "Premature") ||
        strstr(warning, "premature end") || strstr(warning, "IFD looping")) {
        handle->damaged = true;
        memcpy(handle->complaint, warning, strlen(warning) + 1);
    }
    return 1;
}

static bool open_quietly(tiff_handle *handle, const char *mode) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return false;
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, handle);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, handle);
    handle->tiff = TIFFFdOpenExt(handle->file->descriptor, "TIFF", mode, options);
    TIFFOpenOptionsFree(options);
    return handle->tiff;
}
#else
/* Before version 4.5, libtiff has only handlers for the whole process. */
static bool open_quietly(tiff_handle *handle, const char *mode) {
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
    handle->tiff = TIFFFdOpen(handle->file->descriptor, "TIFF", mode);
    return handle->tiff;
}
#endif

/* A field of the present page, its default, or else 0. */
static int short_field(TIFF *tiff, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag) {
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static vxm_endian endian_of(TIFF *tiff) {
    return TIFFIsBigEndian(tiff) ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN;
}

/* ---- Listing the pages ---- */

static vxm_type type_of(int bits, int format) {
    if (format == SAMPLEFORMAT_IEEEFP)
        return bits == 64 ? VXM_FLOAT64 : bits == 32 || bits == 16 ? VXM_FLOAT32 : VXM_TYPE_AUTO;
    if (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_INT && format != SAMPLEFORMAT_VOID)
        return VXM_TYPE_AUTO;
    if (bits == 64)
        return VXM_FLOAT64;
    return bits >= 1 && bits <= 32 ? integer_sample_type(bits, format == SAMPLEFORMAT_INT)
                                   : VXM_TYPE_AUTO;
}

static page_shape shape_of(TIFF *tiff) {
    page_shape shape = {.width = long_field(tiff, TIFFTAG_IMAGEWIDTH),
                        .height = long_field(tiff, TIFFTAG_IMAGELENGTH),
                        .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL),
                        .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE),
                        .format = short_field(tiff, TIFFTAG_SAMPLEFORMAT)};
    shape.type = type_of(shape.bits, shape.format);
    shape.exact = (size_t)shape.bits == 8 * vxm_type_size(shape.type) &&
                  (shape.bits < 64 || shape.format == SAMPLEFORMAT_IEEEFP);
    return shape;
}

/* libtiff takes a directory that is cut within its link to the next for the last one. */
static vxm_status check_directory_end(const tiff_handle *handle, uint64_t offset,
                                      vxm_report *report) {
    uint8_t bytes[8];
    TRY(input_read(handle->file, 0, bytes, 4, report));
    const bool big_tiff = bytes[2] == TIFF_VERSION_BIG || bytes[3] == TIFF_VERSION_BIG;
    const size_t count_size = big_tiff ? 8 : 2, entry_size = big_tiff ? 20 : 12;
    TRY(input_read(handle->file, offset, bytes, count_size, report));
    const uint64_t entries = unsigned_at(bytes, count_size, endian_of(handle->tiff));
    return input_read(handle->file, offset + count_size + entries * entry_size, bytes,
                      big_tiff ? 8 : 4, report);
}

/* Checks that the file holds the page's strips or tiles, and sees how they lie. */
static vxm_status measure_blocks(const tiff_handle *handle, size_t number, tiff_page *page,
                                 vxm_report *report) {
    TIFF *tiff = handle->tiff;
    const page_shape *shape = &page->shape;
    const uint64_t file_size = handle->file->size, first = TIFFGetStrileOffset(tiff, 0);
    const uint32_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    uint64_t total = 0, largest = 0;
    bool whole = true, in_one_run = !TIFFIsTiled(tiff);
    for (uint32_t i = 0; i < count && whole; i++) {
        const uint64_t offset = TIFFGetStrileOffset(tiff, i);
        const uint64_t size = TIFFGetStrileByteCount(tiff, i);
        whole = size > 0 && offset <= file_size && size <= file_size - offset;
        in_one_run &= offset == first + total;
        total += size;
        largest = size > largest ? size : largest;
    }
    const bool is_ycbcr = short_field(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR;
    const double bytes = (double)shape->width * (double)shape->height * shape->bits / 8 *
                         (is_ycbcr ? 1 : shape->samples); /* which may be subsampled */
    /* libtiff reads on past the end of an uncompressed strip that is too short. */
    const bool uncompressed = short_field(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_NONE;
    if (!whole || (uncompressed && bytes > (double)min_size(total, file_size)))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the file is cut short or corrupt: its %" PRIu64 " bytes lack pixels of page "
                    "%zu; copy or export it again",
                    file_size, number);
    page->scratch = largest + (size_t)fmin(bytes * (double)largest / (double)(total + 1), 1e15);
    if (uncompressed && in_one_run && shape->exact && !is_ycbcr &&
        (count == 1 || bytes == (double)total) &&
        short_field(tiff, TIFFTAG_FILLORDER) == FILLORDER_MSB2LSB &&
        long_field(tiff, TIFFTAG_IMAGEDEPTH) <= 1)
        page->plain_offset = first;
    return VXM_OK;
}

static vxm_status add_page(const tiff_handle *handle, tiff_index *index, vxm_report *report) {
    TIFF *tiff = handle->tiff;
    tiff_page page = {.directory = TIFFCurrentDirOffset(tiff),
                      .shape = shape_of(tiff),
                      .planar = short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
                      .is_extra = long_field(tiff, TIFFTAG_SUBFILETYPE) &
                                  (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)};
    TRY(check_directory_end(handle, page.directory, report));
    TRY(measure_blocks(handle, index->page_count, &page, report));
    tiff_page *pages = list_with_room(index->pages, index->page_count, sizeof *pages);
    if (!pages)
        return FAIL_OUT_OF_MEMORY(report);
    index->pages = pages;
    pages[index->page_count++] = page;
    return VXM_OK;
}

static vxm_status describe_first_page(TIFF *tiff, tiff_index *index, vxm_report *report) {
    const char *description = NULL;
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    index->description = strdup(description ? description : "");
    for (int axis = 0; axis < 2; axis++) {
        float resolution = 0;
        TIFFGetField(tiff, TIFFTAG_XRESOLUTION + axis, &resolution);
        index->resolution[axis] = isnormal(resolution) && resolution > 0 ? resolution : 0;
    }
    index->orientation = short_field(tiff, TIFFTAG_ORIENTATION);
    index->endian = endian_of(tiff);
    return index->description ? VXM_OK : FAIL_OUT_OF_MEMORY(report);
}

static vxm_status walk_pages(tiff_handle *handle, tiff_index *index, vxm_report *report) {
    enum { PAGES_BETWEEN_REPORTS = 512 };
    TIFF *tiff = handle->tiff;
    TRY(describe_first_page(tiff, index, report));
    do {
        TRY(add_page(handle, index, report));
        if (handle->damaged)
            break;
        if (TIFFLastDirectory(tiff))
            return VXM_OK;
        if (index->page_count % PAGES_BETWEEN_REPORTS == 0)
            TRY(report_progress(report, "listing pages",
                                (double)TIFFCurrentDirOffset(tiff) / (double)handle->file->size));
        *handle->complaint = '\0';
    } while (TIFFReadDirectory(tiff));
    return fail_as_corrupt(handle, report);
}

static vxm_status read_index(const char *path, tiff_index *index, vxm_report *report) {
    input_file file;
    *index = (tiff_index){0};
    TRY(input_open(&file, path, report));
    *index = (tiff_index){.identity = file.identity, .file_size = file.size};
    tiff_handle handle = {.file = &file};
    const vxm_status status = open_quietly(&handle, "rmc") /* unmapped, with strips as stored */
                                  ? walk_pages(&handle, index, report)
                                  : fail_as_corrupt(&handle, report);
    if (handle.tiff)
        TIFFCleanup(handle.tiff);
    input_close(&file);
    return status;
}

/* ---- Decoding a page, block by block. A block is a strip or a tile. ---- */

typedef struct {
    tiff_handle handle;
    const tiff_page *page;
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
    const page_shape *shape = &decoder->page->shape;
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
    TIFF *tiff = decoder->handle.tiff;
    const uint32_t block = decoder->tiled
                               ? TIFFComputeTile(tiff, (uint32_t)x, (uint32_t)y, 0, decoder->plane)
                               : TIFFComputeStrip(tiff, (uint32_t)y, decoder->plane);
    const tmsize_t size =
        (tmsize_t)((decoder->tiled ? decoder->block_height : rows) * decoder->row_bytes);
    const tmsize_t got =
        (decoder->tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, block, bytes, size);
    return got == size && !decoder->handle.damaged ? VXM_OK
                                                   : fail_as_corrupt(&decoder->handle, report);
}

static vxm_status read_block(page_decoder *decoder, size_t x, size_t y, buffer *scratch,
                             uint8_t *values, vxm_report *report) {
    const page_shape *shape = &decoder->page->shape;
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

static vxm_status prepare_codec(TIFF *tiff, vxm_report *report) {
    const int compression = short_field(tiff, TIFFTAG_COMPRESSION);
    if (!TIFFIsCODECConfigured((uint16_t)compression))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "libtiff cannot decode its compression, number %d; export it with LZW, Deflate "
                    "or none",
                    compression);
    if (long_field(tiff, TIFFTAG_IMAGEDEPTH) > 1)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its pages have an ImageDepth; export it with one slice on each page");
    if (short_field(tiff, TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR)
        return VXM_OK;
    uint16_t across = 1, down = 1;
    if (compression == COMPRESSION_JPEG)
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    else
        TIFFGetFieldDefaulted(tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    if (across != 1 || down != 1)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its colours are subsampled; export it as RGB or as grey");
    return VXM_OK;
}

static vxm_status prepare_blocks(page_decoder *decoder, int sample, vxm_report *report) {
    TIFF *tiff = decoder->handle.tiff;
    const page_shape *shape = &decoder->page->shape;
    const bool planar = decoder->page->planar;
    decoder->plane = planar ? (uint16_t)sample : 0;
    decoder->first = planar ? 0 : (size_t)sample;
    decoder->stride = planar ? 1 : (size_t)shape->samples;
    decoder->tiled = TIFFIsTiled(tiff);
    decoder->block_width = decoder->tiled ? long_field(tiff, TIFFTAG_TILEWIDTH) : shape->width;
    decoder->block_height = decoder->tiled
                                ? long_field(tiff, TIFFTAG_TILELENGTH)
                                : min_size(long_field(tiff, TIFFTAG_ROWSPERSTRIP), shape->height);
    decoder->row_bytes = divide_up(decoder->block_width * decoder->stride * shape->bits, 8);
    const double bytes = (double)decoder->row_bytes * (double)decoder->block_height;
    if (bytes == 0 || bytes > 4 * (double)page_bytes(shape) + (64 << 20))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its tiles of %zux%zu are empty or far larger than its pages; export it again",
                    decoder->block_width, decoder->block_height);
    return VXM_OK;
}

static vxm_status read_blocks(page_decoder *decoder, int sample, buffer *scratch, uint8_t *values,
                              vxm_report *report) {
    const tiff_page *page = decoder->page;
    if (!TIFFSetSubDirectory(decoder->handle.tiff, page->directory))
        return fail_as_corrupt(&decoder->handle, report);
    *decoder->handle.complaint = '\0';
    TRY(prepare_codec(decoder->handle.tiff, report));
    TRY(prepare_blocks(decoder, sample, report));
    for (size_t y = 0; y < (size_t)page->shape.height; y += decoder->block_height)
        for (size_t x = 0; x < (size_t)page->shape.width; x += decoder->block_width)
            TRY(read_block(decoder, x, y, scratch, values, report));
    return VXM_OK;
}

static vxm_status decode_page(const input_file *file, const tiff_page *page, int sample,
                              buffer *scratch, uint8_t *values, vxm_report *report) {
    page_decoder decoder = {.handle.file = file, .page = page};
    /* The first directory is left unread. Uncompressed strips are chopped up if they pass through
     * `scratch`, and read whole if not. */
    const bool chopped = page->shape.samples > 1 || !page->shape.exact;
    if (!open_quietly(&decoder.handle, chopped ? "rmhC" : "rmhc"))
        return fail_as_corrupt(&decoder.handle, report);
    const vxm_status status = read_blocks(&decoder, sample, scratch, values, report);
    TIFFCleanup(decoder.handle.tiff);
    return status;
}

MODULE_EXPORT(libtiff_module) = {read_index, decode_page};
