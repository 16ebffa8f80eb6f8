/* What a DICOM file says about its images, and where in it their pixels are. */
#pragma once

#include <math.h>
#include <string.h>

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

enum { MAX_DIMENSIONS = 7 };

/* What tells apart the images at one position, the weightiest first. */
typedef enum {
    KEY_DIMENSION, /* Dimension Index Values, or nuclear medicine's frame vectors */
    KEY_TYPE = KEY_DIMENSION + MAX_DIMENSIONS, /* stands for the texts `component` and `type` */
    KEY_GE_COMPONENT,
    KEY_ECHO,
    KEY_ECHO_TIME,
    KEY_TIME_POINT,
    KEY_ACQUISITION,
    KEY_B_VALUE,
    KEY_GRADIENT,    /* the rank of the first image that has its direction */
    KEY_IMAGE_INDEX, /* of PET, which counts R-R intervals, gates, times and slices */
    KEY_RR_INTERVAL,
    KEY_RESPIRATORY_PHASE,
    KEY_CARDIAC_PHASE,
    KEY_TRIGGER_TIME,
    KEY_TIME_OFFSET,
    KEY_INVERSION_TIME,
    KEY_FLIP_ANGLE,
    KEY_DATE,
    KEY_CLOCK,
    KEY_INSTANCE,
    KEY_COUNT,
} sort_key;

typedef struct dicom_file dicom_file;

/* What the standard calls a frame. A number that the file does not give is NaN. */
typedef struct {
    const dicom_file *file;
    size_t number; /* in its file */
    size_t rank;   /* in its series; it breaks the ties of a sort */

    double position[3];      /* of the first pixel, toward the left, posterior and superior */
    double orientation[6];   /* along a row, then down a column */
    double pixel_spacing[2]; /* between rows, then between columns */
    double volume_position[3], volume_orientation[6]; /* of 3D ultrasound, in axes of its own */
    double location;       /* along the normal, once the image is stacked */
    double stack_position; /* counts slices from 1 */
    double thickness, slice_spacing;
    double slope, intercept;
    double keys[KEY_COUNT], gradient[3], segment;
    char component[12], type[DICOM_TEXT_SIZE]; /* such as PHASE, and ORIGINAL\PRIMARY\M */

    uint64_t offset, size; /* of its pixels, or of the items that hold them */
    unsigned lead;         /* samples at `offset` that belong to the image before */
} dicom_image;

/* A lookup table, which stays in its file. */
typedef struct {
    double descriptor[3];  /* entries, the stored value of the first, and bits */
    uint64_t offset, size; /* of its data; the size is 0 if there is none */
    vxm_endian endian;
} dicom_lut;

typedef struct {
    double number, cielab[3];
    char label[3 * DICOM_TEXT_SIZE];
} dicom_segment;

struct dicom_file {
    const char *path;
    const char *name; /* within its folder; NULL for a file that was opened alone */
    bool is_dicom, failed;
    file_identity identity;
    char syntax[DICOM_TEXT_SIZE], object_class[DICOM_TEXT_SIZE], object_uid[DICOM_TEXT_SIZE];
    char series_uid[DICOM_TEXT_SIZE], modality[DICOM_TEXT_SIZE], photometric[DICOM_TEXT_SIZE];
    char character_set[DICOM_TEXT_SIZE], description[3 * DICOM_TEXT_SIZE];
    double series_number, declared_images;
    bool own_axes; /* its positions are not the patient's */

    int rows, columns, samples, planar;
    int width, height; /* of a slice: less than the columns and rows in a mosaic */
    struct {
        double slices, normal[3];
        int across;    /* tiles in a row; 0 unless the file is unpacked as a mosaic */
        bool backward; /* the slices run against the normal of the rows and columns */
    } mosaic;
    double padding[2]; /* the stored values from the one to the other are not part of the image */
    dicom_lut lut, palette[3]; /* the Modality LUT; red, green and blue */
    int bits_allocated, bits_stored, high_bit, is_signed;
    vxm_type type;
    pixel_coding coding;
    vxm_endian endian;
    bool bytes_in_words;    /* pairs of 8-bit samples are stored as big-endian words */
    uint64_t deflated_from; /* 0 unless the data set is deflated */

    char segmentation_type[12], segments_overlap[12];
    dicom_segment *segments;
    size_t segment_count;

    dicom_image *images;
    size_t image_count;
};

/* Reads the header of the file at `file->path`, and checks that all its pixels are there. A failure
 * leaves no images, but keeps the attributes that were found before it. In a folder, a file that
 * is not DICOM is no failure. */
vxm_status dicom_file_read(dicom_file *file, vxm_report *report);
void dicom_file_free(dicom_file *file);

/* Adds a copy of `image` to the file's. */
vxm_status dicom_file_add_image(dicom_file *file, const dicom_image *image, vxm_report *report);

/* Lists with a number for each frame. The first are nuclear medicine's dimensions. */
enum { VECTOR_SLICE = MAX_DIMENSIONS, VECTOR_OFFSET, VECTOR_COUNT };

typedef struct {
    uint32_t tag; /* 0 if the file has no such vector */
    char vr[3];
    char *bytes;
    dicom_value rest;
} frame_vector;

enum { TAG_FLOAT_PIXELS = 0x7fe00008, TAG_DOUBLE_PIXELS, TAG_INTEGER_PIXELS = 0x7fe00010 };

/* With `cursor` at the value of the pixel data, sets the file's type and coding, and gives each
 * image its bytes and place. Images that the header did not describe start as `common`. */
vxm_status dicom_find_frames(dicom_cursor *cursor, const dicom_element *pixels,
                             const dicom_image *common, frame_vector vectors[VECTOR_COUNT],
                             dicom_file *file, vxm_report *report);

static inline size_t dicom_pixel_count(const dicom_file *file) {
    return (size_t)file->rows * (size_t)file->columns;
}

static inline size_t dicom_lut_entries(const dicom_lut *lut) {
    return lut->descriptor[0] >= 1 ? (size_t)lut->descriptor[0] : 1 << 16;
}

static inline bool dicom_is_segmentation(const dicom_image *image) {
    return strcmp(image->file->modality, "SEG") == 0 || !isnan(image->segment);
}

/* JPEG 2000 undoes its own YBR_RCT and YBR_ICT. */
static inline bool dicom_is_ybr(const dicom_file *file) {
    return file->samples == 3 && file->type == VXM_UINT8 &&
           strncmp(file->photometric, "YBR_FULL", 8) == 0;
}

/* Whether each pair of uncompressed pixels is stored as Y, Y, Cb, Cr. */
static inline bool dicom_is_subsampled(const dicom_file *file) {
    return file->coding == PIXELS_NATIVE && file->samples == 3 && file->bits_allocated == 8 &&
           file->columns % 2 == 0 && strcmp(file->photometric, "YBR_FULL_422") == 0;
}

/* The bytes of one decoded image, with all its samples. */
static inline size_t dicom_image_bytes(const dicom_file *file) {
    return dicom_pixel_count(file) * (size_t)file->samples * vxm_type_size(file->type);
}

/* The distance between slices that an image declares; NaN if it declares none. */
static inline double dicom_declared_spacing(const dicom_image *image) {
    if (isnormal(image->slice_spacing))
        return image->slice_spacing;
    return image->thickness > 0 ? image->thickness : NAN;
}
