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
} pixel_reader;

/* Gives one channel in the file's type and this machine's byte order, less any unused bits. */
vxm_status pixels_read(pixel_reader *reader, const dicom_image *image, int channel, uint8_t *values,
                       vxm_report *report);

void pixel_reader_free(pixel_reader *reader);
