/* The stored values of one DICOM image. */
#pragma once

#include "base/buffer.h"
#include "formats/dicom/decoder.h"

/* What one thread keeps from image to image. It starts zeroed. */
typedef struct {
    const dicom_file *open_file;
    dicom_cursor cursor;
    dicom_decoder decoder;
    buffer packed, decoded;
    buffer mosaic, lut; /* kept for the other images of their files */
    const dicom_file *mosaic_file, *lut_file;
    int mosaic_channel;
} pixel_reader;

/* Gives one channel in the file's type and this machine's byte order, with any unused bits. */
vxm_status pixels_read(pixel_reader *reader, const dicom_image *image, int channel, uint8_t *values,
                       vxm_report *report);

/* Unused bits may hold an overlay or noise. */
void pixels_keep_stored_bits(const dicom_file *file, void *values, size_t count);

/* The entries of the file's Modality LUT, which last until the next call. */
vxm_status pixels_read_lut(pixel_reader *reader, const dicom_file *file, const uint16_t **entries,
                           vxm_report *report);

void pixel_reader_free(pixel_reader *reader);
