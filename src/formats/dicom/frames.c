/* A file's frames: their type, where their bytes are, and where in space they lie. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/affine.h"
#include "base/buffer.h"
#include "base/numbers.h"
#include "base/report.h"
#include "formats/dicom/file.h"

vxm_status dicom_file_add_image(dicom_file *file, const dicom_image *image, vxm_report *report) {
    if (file->image_count == MAX_FILE_IMAGES)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it is past the limit of %d images in a file; export it in parts",
                    MAX_FILE_IMAGES);
    dicom_image *images = list_with_room(file->images, file->image_count, sizeof *images);
    if (!images)
        return FAIL_OUT_OF_MEMORY(report);
    file->images = images;
    images[file->image_count] = *image;
    images[file->image_count].number = file->image_count;
    file->image_count++;
    return VXM_OK;
}

void dicom_file_free(dicom_file *file) {
    free(file->images);
    free(file->segments);
    file->images = NULL;
    file->segments = NULL;
    file->image_count = file->segment_count = 0;
}

/* ---- The pixel data -------------------------------------------------------------------------- */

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
    if (file->coding < PIXELS_JPEG && file->samples > 1 && strstr(file->photometric, "_42") &&
        !dicom_is_subsampled(file))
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
    const int samples = dicom_is_subsampled(file) ? 2 : file->samples;
    const uint64_t bits = dicom_pixel_count(file) * samples * file->bits_allocated;
    const uint64_t unit = file->bytes_in_words ? 16 : 8; /* the bits that are read together */
    const uint64_t start = cursor->position, needed = divide_up(count * bits, unit) * unit / 8;
    /* Some padding is common; a surplus row means that the header is wrong. */
    const uint64_t padding = 128 + bits / 8 / (uint64_t)file->rows;
    if (length < needed || length > needed + padding)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its pixel data has %" PRIu32 " bytes, but %dx%dx%zu pixels of %d bits need "
                    "%" PRIu64 "; export it again",
                    length, file->columns, file->rows, count, samples * file->bits_allocated,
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

/* ---- Places and values ----------------------------------------------------------------------- */

static void move_along(dicom_image *image, const double direction[3], double distance) {
    for (int axis = 0; axis < 3; axis++)
        image->position[axis] += distance * direction[axis];
}

/* Without functional groups, a file gives the position of its first slice alone. Vectors give each
 * frame's place in every dimension; without any, the frames are slices, in order. */
static vxm_status apply_vectors(frame_vector *vectors, const dicom_image *common, dicom_file *file,
                                vxm_report *report) {
    double normal[3], first_offset = 0;
    cross3(common->orientation, common->orientation + 3, normal);
    for (size_t i = 0; i < file->image_count; i++) {
        double values[VECTOR_COUNT];
        bool indexed = false;
        for (int k = 0; k < VECTOR_COUNT; k++) {
            frame_vector *vector = &vectors[k];
            values[k] = NAN;
            if (vector->tag && !value_next_number(&vector->rest, &values[k]))
                return FAIL(report, VXM_ERROR_FORMAT,
                            "its vector (%04X,%04X) lacks frame %zu; export it again",
                            vector->tag >> 16, vector->tag & 0xffff, i);
            indexed |= vector->tag && k <= VECTOR_SLICE;
        }
        dicom_image *image = &file->images[i];
        memcpy(image->keys + KEY_DIMENSION, values, MAX_DIMENSIONS * sizeof *values);
        image->stack_position = !indexed ? NAN : fmax(values[VECTOR_SLICE], 1);
        image->location = values[VECTOR_OFFSET];
        first_offset = i == 0 ? image->location : first_offset;
        const double slice = indexed ? image->stack_position - 1 : (double)i;
        if (!isnan(image->location))
            move_along(image, normal, image->location - first_offset);
        else if (slice > 0)
            move_along(image, normal, slice * dicom_declared_spacing(common));
    }
    return VXM_OK;
}

/* A Siemens mosaic holds a volume's slices as the tiles of a square. Its position is that of a
 * slice as large as the whole mosaic, and centred on the first true one. */
static vxm_status unpack_mosaic(dicom_file *file, vxm_report *report) {
    enum { MAX_ACROSS = 64 };
    dicom_image tile = file->images[0];
    const double across = ceil(sqrt(file->mosaic.slices));
    if (!(across > 1 && across <= min_int(MAX_ACROSS, min_int(file->rows, file->columns))))
        return VXM_OK;
    file->mosaic.across = (int)across;
    file->width /= file->mosaic.across;
    file->height /= file->mosaic.across;
    const double margin = (1 - 1 / across) / 2;
    move_along(&tile, tile.orientation, margin * file->columns * tile.pixel_spacing[1]);
    move_along(&tile, tile.orientation + 3, margin * file->rows * tile.pixel_spacing[0]);
    double normal[3];
    cross3(tile.orientation, tile.orientation + 3, normal);
    file->mosaic.backward = dot3(normal, file->mosaic.normal) < 0;
    const double step = fabs(dicom_declared_spacing(&tile));
    tile.location = NAN;
    dicom_file_free(file);
    for (int i = 1; i <= file->mosaic.slices; i++) {
        tile.stack_position = i;
        TRY(dicom_file_add_image(file, &tile, report));
        move_along(&tile, normal, file->mosaic.backward ? -step : step);
    }
    return VXM_OK;
}

static void use_volume_axes(dicom_file *file) {
    file->own_axes = true;
    for (size_t i = 0; i < file->image_count; i++) {
        dicom_image *image = &file->images[i];
        memcpy(image->position, image->volume_position, sizeof image->position);
        memcpy(image->orientation, image->volume_orientation, sizeof image->orientation);
    }
}

/* A 16-bit number that stands for a pixel is signed if the pixels are, whatever its VR says. */
static double as_pixel(const dicom_file *file, double number) {
    if (file->type == VXM_FLOAT32 || file->type == VXM_FLOAT64)
        return number;
    if (file->is_signed)
        return number > INT16_MAX ? number - 65536 : number;
    return number < 0 ? number + 65536 : number;
}

/* Returns whether the table is whole. */
static bool settle_lut(const dicom_file *file, dicom_lut *lut) {
    double *descriptor = lut->descriptor;
    descriptor[0] += descriptor[0] < 0 ? 65536 : 0;
    descriptor[1] = as_pixel(file, descriptor[1]);
    return descriptor[0] <= 65536 && fabs(descriptor[1]) <= 65536 &&
           lut->size >= dicom_lut_entries(lut) * (descriptor[2] > 8 ? 2 : 1);
}

static vxm_status check_value_mapping(dicom_file *file, vxm_report *report) {
    const double value = as_pixel(file, file->padding[0]), limit = as_pixel(file, file->padding[1]);
    const bool padded = file->samples == 1 && !isnan(value);
    file->padding[0] = padded ? fmin(value, limit) : NAN;
    file->padding[1] = padded ? fmax(value, limit) : NAN;
    for (int i = 0; i < 3; i++) /* without a whole palette, the indices can still be shown */
        if (!settle_lut(file, &file->palette[i]) ||
            dicom_lut_entries(&file->palette[i]) != dicom_lut_entries(file->palette))
            file->palette[0].size = 0;
    if (file->lut.size > 0 && !settle_lut(file, &file->lut))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its Modality LUT lacks its descriptor, or some entries; export it again");
    return VXM_OK;
}

vxm_status dicom_find_frames(dicom_cursor *cursor, const dicom_element *pixels,
                             const dicom_image *common, frame_vector vectors[VECTOR_COUNT],
                             dicom_file *file, vxm_report *report) {
    const bool has_groups = file->image_count > 0;
    size_t count;
    TRY(choose_coding(pixels, file, report));
    TRY(choose_type(pixels, file, report));
    TRY(check_shape(file, report));
    TRY(check_value_mapping(file, report));
    TRY(count_images(file, &count, report));
    TRY(file->coding == PIXELS_NATIVE
            ? locate_native(cursor, pixels->length, count, common, file, report)
            : locate_items(cursor, count, common, file, report));
    file->image_count = count;
    file->width = file->columns;
    file->height = file->rows;
    if (isnan(file->images[0].position[0]) && !isnan(file->images[0].volume_position[0]))
        use_volume_axes(file);
    if (count == 1 && strstr(common->type, "MOSAIC"))
        return unpack_mosaic(file, report);
    return !has_groups && count > 1 ? apply_vectors(vectors, common, file, report) : VXM_OK;
}
