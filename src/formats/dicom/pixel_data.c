#include "formats/dicom/pixel_data.h"

#include <inttypes.h>
#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/samples.h"

#define STANDARD_SYNTAX "1.2.840.10008.1.2."

static const struct {
    const char *syntax;
    pixel_coding coding;
} CODINGS[] = {
    {STANDARD_SYNTAX "1.98", PIXELS_NATIVE_IN_ITEMS},
    {STANDARD_SYNTAX "4.50", PIXELS_JPEG},
    {STANDARD_SYNTAX "4.51", PIXELS_JPEG},
    {STANDARD_SYNTAX "4.53", PIXELS_JPEG},
    {STANDARD_SYNTAX "4.55", PIXELS_JPEG},
    {STANDARD_SYNTAX "4.57", PIXELS_JPEG},
    {STANDARD_SYNTAX "4.70", PIXELS_JPEG},
    {STANDARD_SYNTAX "4.80", PIXELS_JPEG_LS},
    {STANDARD_SYNTAX "4.81", PIXELS_JPEG_LS},
    {STANDARD_SYNTAX "4.90", PIXELS_JPEG_2000},
    {STANDARD_SYNTAX "4.91", PIXELS_JPEG_2000},
    {STANDARD_SYNTAX "4.201", PIXELS_JPEG_2000},
    {STANDARD_SYNTAX "4.202", PIXELS_JPEG_2000},
    {STANDARD_SYNTAX "4.203", PIXELS_JPEG_2000},
    {STANDARD_SYNTAX "5", PIXELS_RLE},
};

static vxm_status choose_coding(const dicom_element *element, dicom_file *file,
                                vxm_report *report) {
    if (element->length != UNDEFINED_LENGTH)
        return VXM_OK;
    for (size_t i = 0; i < COUNT_OF(CODINGS); i++)
        if (strcmp(CODINGS[i].syntax, file->syntax) == 0)
            file->coding = CODINGS[i].coding;
    if (file->coding == PIXELS_NATIVE)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its pixels are compressed in the transfer syntax \"%s\", which voxmarch "
                    "cannot decode; export it uncompressed",
                    file->syntax);
    return VXM_OK;
}

static vxm_status choose_type(const dicom_element *element, dicom_file *file, vxm_report *report) {
    file->samples = max_int(file->samples, 1);
    if (element->tag != TAG_INTEGER_PIXELS) {
        file->type = element->tag == TAG_FLOAT_PIXELS ? VXM_FLOAT32 : VXM_FLOAT64;
        file->bits_allocated = file->bits_stored = 8 * (int)vxm_type_size(file->type);
        return VXM_OK;
    }
    if (file->bits_allocated == 12 && file->coding >= PIXELS_JPEG)
        file->bits_allocated = 16;
    if (file->bits_allocated == 1 && file->coding >= PIXELS_JPEG)
        file->bits_allocated = 8;
    const int bits = file->bits_allocated;
    const bool is_mask = bits == 1 && file->samples == 1 && file->coding == PIXELS_NATIVE;
    if (!is_mask && bits != 8 && bits != 16 && bits != 32)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its samples take %d bits, where 8, 16 or 32 are expected; export it again",
                    bits);
    if (file->bits_stored < 1 || file->bits_stored > bits)
        file->bits_stored = bits;
    /* A JPEG decoder gives the value alone, wherever its bits once stood. */
    if (file->high_bit < file->bits_stored - 1 || file->high_bit >= bits ||
        file->coding >= PIXELS_JPEG)
        file->high_bit = file->bits_stored - 1;
    file->type = integer_sample_type(bits, file->is_signed && !is_mask);
    file->bytes_in_words =
        file->endian == VXM_BIG_ENDIAN && bits == 8 && strcmp(element->vr, "OW") == 0;
    return VXM_OK;
}

static vxm_status check_shape(const dicom_file *file, vxm_report *report) {
    if (file->rows == 0 || file->columns == 0 || file->samples > 4 ||
        dicom_image_bytes(file) > INT32_MAX)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its images of %dx%d pixels with %d samples are empty, or past the limits of 4 "
                    "samples and 2 GiB; export it again",
                    file->columns, file->rows, file->samples);
    if (file->coding < PIXELS_JPEG && file->samples > 1 && strstr(file->photometric, "_42"))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its colours are subsampled (%s); export it as RGB or as monochrome",
                    file->photometric);
    return VXM_OK;
}

static vxm_status count_images(const dicom_file *file, size_t *count, vxm_report *report) {
    const double declared = file->declared_images;
    if (declared < 0 || declared > MAX_FILE_IMAGES)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its number of frames, %.0f, is past the limits of 1 to %d; export it again",
                    declared, MAX_FILE_IMAGES);
    *count = declared >= 1 ? (size_t)declared : 1;
    if (file->image_count > 0 && file->image_count < *count)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it has %zu frames, but describes only %zu; export it again", *count,
                    file->image_count);
    return VXM_OK;
}

static vxm_status locate_native(dicom_cursor *cursor, uint32_t length, size_t count,
                                const dicom_image *common, dicom_file *file, vxm_report *report) {
    const uint64_t bits = dicom_pixel_count(file) * file->samples * file->bits_allocated;
    const uint64_t unit = file->bytes_in_words ? 16 : 8; /* the bits that are read together */
    const uint64_t start = cursor->position, needed = divide_up(count * bits, unit) * unit / 8;
    /* Some padding is common; a surplus row means that the header is wrong. */
    const uint64_t padding = 128 + bits / 8 / (uint64_t)file->rows;
    if (length < needed || length > needed + padding)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its pixel data has %" PRIu32 " bytes, but %dx%dx%zu pixels of %d bits need "
                    "%" PRIu64 "; export it again",
                    length, file->columns, file->rows, count, file->samples * file->bits_allocated,
                    needed);
    TRY(cursor_skip(cursor, needed, report));
    for (size_t i = 0; i < count; i++) {
        if (i == file->image_count)
            TRY(dicom_file_add_image(file, common, report));
        const uint64_t first = i * bits / unit, end = divide_up((i + 1) * bits, unit);
        file->images[i].offset = start + first * unit / 8;
        file->images[i].size = (end - first) * unit / 8;
        file->images[i].lead = (unsigned)(i * bits % unit) / (unsigned)file->bits_allocated;
    }
    return VXM_OK;
}

/* Only JPEG images span several items, and each starts with a marker that occurs nowhere else. */
static vxm_status item_starts_image(dicom_cursor *cursor, const dicom_file *file, bool *starts,
                                    vxm_report *report) {
    const uint8_t *head;
    TRY(cursor_peek(cursor, 8, &head, report));
    *starts = file->coding < PIXELS_JPEG || !head;
    if (!*starts && file->coding == PIXELS_JPEG_2000)
        *starts = memcmp(head, "\xff\x4f\xff\x51", 4) == 0 || memcmp(head + 4, "jP  ", 4) == 0;
    else if (!*starts)
        *starts = memcmp(head, "\xff\xd8\xff", 3) == 0;
    return VXM_OK;
}

static vxm_status locate_items(dicom_cursor *cursor, size_t count, const dicom_image *common,
                               dicom_file *file, vxm_report *report) {
    size_t found = 0;
    for (bool is_offset_table = true;; is_offset_table = false) {
        const uint64_t start = cursor->position;
        dicom_element item;
        TRY(element_read(cursor, IMPLICIT_LITTLE, &item, report));
        if (item.tag == TAG_SEQUENCE_END)
            break;
        if (item.tag != TAG_ITEM)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "its pixel data is corrupt at byte %" PRIu64 "; copy or export it again",
                        start);
        bool starts;
        TRY(item_starts_image(cursor, file, &starts, report));
        TRY(cursor_skip(cursor, item.length, report));
        if (is_offset_table || item.length == 0)
            continue;
        if (found == 0 || (starts && count > 1)) {
            if (found == file->image_count)
                TRY(dicom_file_add_image(file, common, report));
            file->images[found++].offset = start;
        }
        file->images[found - 1].size = cursor->position - file->images[found - 1].offset;
    }
    if (found != count)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its pixel data holds %zu frames, but its header says %zu; export it again",
                    found, count);
    const size_t best_ratio = 64; /* RLE cannot pack tighter */
    for (size_t i = 0; i < count && file->coding == PIXELS_RLE; i++)
        if (file->images[i].size < dicom_image_bytes(file) / best_ratio)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "its RLE data is too short for %dx%d pixels; export it again",
                        file->columns, file->rows);
    return VXM_OK;
}

vxm_status pixel_data_locate(dicom_cursor *cursor, const dicom_element *element,
                             const dicom_image *common, dicom_file *file, vxm_report *report) {
    size_t count;
    TRY(choose_coding(element, file, report));
    TRY(choose_type(element, file, report));
    TRY(check_shape(file, report));
    TRY(count_images(file, &count, report));
    TRY(file->coding == PIXELS_NATIVE
            ? locate_native(cursor, element->length, count, common, file, report)
            : locate_items(cursor, count, common, file, report));
    file->image_count = count;
    return VXM_OK;
}
