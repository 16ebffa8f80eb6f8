/* What a DICOM file says about its images, and where in it their pixels are. */
#pragma once

#include "formats/dicom/elements.h"

enum { MAX_FILE_IMAGES = 1 << 18, DICOM_TEXT_SIZE = 68 };

typedef enum {
    PIXELS_NATIVE,
    PIXELS_NATIVE_IN_ITEMS,
    PIXELS_RLE,
    PIXELS_JPEG,
    PIXELS_JPEG_LS,
    PIXELS_JPEG_2000,
} pixel_coding;

/* What tells apart the images at one position, the weightiest first. */
typedef enum {
    LABEL_ECHO,
    LABEL_TIME_POINT,
    LABEL_ACQUISITION,
    LABEL_TRIGGER,
    LABEL_COUNT,
} image_label;

typedef struct dicom_file dicom_file;

/* What the standard calls a frame. A number that the file does not give is NaN. */
typedef struct {
    const dicom_file *file;
    size_t number;

    double position[3];      /* of the first pixel, toward the left, posterior and superior */
    double orientation[6];   /* along a row, then down a column */
    double pixel_spacing[2]; /* between rows, then between columns */
    double location;         /* along the normal, once the image is stacked */
    double thickness, slice_spacing;
    double slope, intercept;
    double labels[LABEL_COUNT], segment;
    char type[DICOM_TEXT_SIZE]; /* such as ORIGINAL\PRIMARY\M, for a magnitude image */

    uint64_t offset, size; /* of its pixels, or of the items that hold them */
    unsigned lead;         /* samples at `offset` that belong to the image before */
} dicom_image;

struct dicom_file {
    const char *path;
    file_identity identity;
    char syntax[DICOM_TEXT_SIZE], object_class[DICOM_TEXT_SIZE], object_uid[DICOM_TEXT_SIZE];
    char series_uid[DICOM_TEXT_SIZE], description[DICOM_TEXT_SIZE], modality[DICOM_TEXT_SIZE];
    char photometric[DICOM_TEXT_SIZE];
    double series_number, instance_number, declared_images;

    int rows, columns, samples, planar;
    int bits_allocated, bits_stored, high_bit, is_signed;
    vxm_type type;
    pixel_coding coding;
    vxm_endian endian;
    bool bytes_in_words; /* pairs of 8-bit samples are stored as big-endian words */
    bool has_value_table;
    uint64_t deflated_from; /* 0 unless the data set is deflated */

    dicom_image *images;
    size_t image_count;
};

void dicom_file_free(dicom_file *file);

/* Whether it is a DICOMDIR, the index of the files in its folder. */
bool dicom_file_is_index(const dicom_file *file);

/* Adds a copy of `image` to the file's. */
vxm_status dicom_file_add_image(dicom_file *file, const dicom_image *image, vxm_report *report);

static inline size_t dicom_pixel_count(const dicom_file *file) {
    return (size_t)file->rows * (size_t)file->columns;
}

/* The bytes of one decoded image, with all its samples. */
static inline size_t dicom_image_bytes(const dicom_file *file) {
    return dicom_pixel_count(file) * (size_t)file->samples * vxm_type_size(file->type);
}

/* The distance between slices that an image declares; NaN if it declares none. */
double dicom_declared_spacing(const dicom_image *image);
