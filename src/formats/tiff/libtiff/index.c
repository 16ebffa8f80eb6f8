/* A walk through a TIFF file's directories. */
#include <inttypes.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/list.h"
#include "formats/common/samples.h"
#include "formats/tiff/libtiff/library.h"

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

static page_shape shape_of(const tiff_handle *handle) {
    page_shape shape = {.width = tiff_long(handle, TIFFTAG_IMAGEWIDTH),
                        .height = tiff_long(handle, TIFFTAG_IMAGELENGTH),
                        .samples = tiff_short(handle, TIFFTAG_SAMPLESPERPIXEL),
                        .bits = tiff_short(handle, TIFFTAG_BITSPERSAMPLE),
                        .format = tiff_short(handle, TIFFTAG_SAMPLEFORMAT)};
    shape.type = type_of(shape.bits, shape.format);
    shape.exact = (size_t)shape.bits == 8 * vxm_type_size(shape.type) &&
                  (shape.bits < 64 || shape.format == SAMPLEFORMAT_IEEEFP);
    return shape;
}

static vxm_endian endian_of(const tiff_handle *handle) {
    return handle->library->IsBigEndian(handle->tiff) ? VXM_BIG_ENDIAN : VXM_LITTLE_ENDIAN;
}

/* libtiff takes a directory that is cut within its link to the next for the last one. */
static vxm_status check_directory_end(const tiff_handle *handle, uint64_t offset,
                                      vxm_report *report) {
    uint8_t head[4];
    TRY(input_read(&handle->file, 0, head, sizeof head, report));
    const bool big_tiff = head[2] == TIFF_VERSION_BIG || head[3] == TIFF_VERSION_BIG;
    const size_t count_size = big_tiff ? 8 : 2, entry_size = big_tiff ? 20 : 12;
    uint8_t bytes[8];
    TRY(input_read(&handle->file, offset, bytes, count_size, report));
    const uint64_t entries = unsigned_at(bytes, count_size, endian_of(handle));
    return input_read(&handle->file, offset + count_size + entries * entry_size, bytes,
                      big_tiff ? 8 : 4, report);
}

/* Where a page's strips or tiles are. */
typedef struct {
    uint64_t first, total, largest;
    bool in_one_run;
} data_extent;

static vxm_status measure_data(const tiff_handle *handle, size_t page, data_extent *extent,
                               vxm_report *report) {
    const tiff_library *library = handle->library;
    const bool tiled = library->IsTiled(handle->tiff);
    const uint32_t count = (tiled ? library->NumberOfTiles : library->NumberOfStrips)(handle->tiff);
    *extent = (data_extent){library->GetStrileOffset(handle->tiff, 0), .in_one_run = !tiled};
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t offset = library->GetStrileOffset(handle->tiff, i);
        const uint64_t size = library->GetStrileByteCount(handle->tiff, i);
        if (size == 0 || offset > handle->file.size || size > handle->file.size - offset)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "the file is cut short or corrupt: its %" PRIu64 " bytes lack pixels of "
                        "page %zu; copy or export it again",
                        handle->file.size, page);
        extent->in_one_run &= offset == extent->first + extent->total;
        extent->total += size;
        extent->largest = size > extent->largest ? size : extent->largest;
    }
    return VXM_OK;
}

static vxm_status describe_first_page(const tiff_handle *handle, tiff_index *index,
                                      vxm_report *report) {
    const tiff_library *library = handle->library;
    const char *description = "";
    library->GetField(handle->tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    index->description = strdup(description ? description : "");
    for (int axis = 0; axis < 2; axis++) {
        float resolution = 0;
        library->GetField(handle->tiff, TIFFTAG_XRESOLUTION + axis, &resolution);
        index->resolution[axis] = isnormal(resolution) && resolution > 0 ? resolution : 0;
    }
    index->orientation = tiff_short(handle, TIFFTAG_ORIENTATION);
    index->endian = endian_of(handle);
    return index->description ? VXM_OK : FAIL_OUT_OF_MEMORY(report);
}

static vxm_status add_page(const tiff_handle *handle, tiff_index *index, vxm_report *report) {
    const uint32_t extra_kinds = FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
    tiff_page page = {.directory = handle->library->CurrentDirOffset(handle->tiff),
                      .shape = shape_of(handle),
                      .is_extra = tiff_long(handle, TIFFTAG_SUBFILETYPE) & extra_kinds};
    data_extent extent;
    TRY(check_directory_end(handle, page.directory, report));
    TRY(measure_data(handle, index->page_count, &extent, report));

    const page_shape *shape = &page.shape;
    const bool maybe_subsampled = tiff_short(handle, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR;
    const double bytes = (double)shape->width * (double)shape->height * shape->bits / 8 *
                         (maybe_subsampled ? 1 : shape->samples);
    /* libtiff reads on past the end of a plain strip that is too short. */
    const bool plain = tiff_short(handle, TIFFTAG_COMPRESSION) == COMPRESSION_NONE;
    const uint64_t held = min_size(extent.total, handle->file.size);
    if (plain && bytes > (double)held)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "the file is cut short or corrupt: page %zu needs %.0f bytes, but has "
                    "%" PRIu64 "; copy or export it again",
                    index->page_count, bytes, held);
    const double share = (double)extent.largest / (double)(extent.total + 1);
    page.scratch = extent.largest + (size_t)fmin(bytes * share, 1e15);
    if (index->page_count == 0 && plain && extent.in_one_run && shape->exact &&
        (shape->samples == 1 || tiff_short(handle, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG))
        index->plain_offset = extent.first;

    tiff_page *pages = list_with_room(index->pages, index->page_count, sizeof *pages);
    if (!pages)
        return FAIL_OUT_OF_MEMORY(report);
    index->pages = pages;
    pages[index->page_count++] = page;
    return VXM_OK;
}

static vxm_status walk_pages(tiff_handle *handle, tiff_index *index, vxm_report *report) {
    enum { PAGES_BETWEEN_REPORTS = 512 };
    const tiff_library *library = handle->library;
    index->identity = handle->file.identity;
    index->file_size = handle->file.size;
    TRY(describe_first_page(handle, index, report));
    do {
        TRY(add_page(handle, index, report));
        if (handle->damaged)
            break;
        if (library->LastDirectory(handle->tiff))
            return VXM_OK;
        if (index->page_count % PAGES_BETWEEN_REPORTS == 0)
            TRY(report_progress(report, "listing pages",
                                (double)index->pages[index->page_count - 1].directory /
                                    (double)index->file_size));
        *handle->complaint = '\0';
    } while (library->ReadDirectory(handle->tiff));
    return tiff_fail(handle, report);
}

vxm_status tiff_index_read(const tiff_library *library, const char *path, tiff_index *index,
                           vxm_report *report) {
    *index = (tiff_index){0};
    tiff_handle handle;
    TRY(tiff_open(&handle, library, path, "rmc", report)); /* unmapped, with strips as stored */
    const vxm_status status = walk_pages(&handle, index, report);
    tiff_close(&handle);
    return status;
}
