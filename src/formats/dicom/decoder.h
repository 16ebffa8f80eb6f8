/* A voxmarch-dicom process, which decodes JPEG, JPEG-LS and JPEG 2000 images with GDCM. */
#pragma once

#include "formats/dicom/file.h"

/* Zeroed, it has not started yet. */
typedef struct {
    pid_t process;
    int socket;
} dicom_decoder;

/* Decodes one image of `file`, with its samples side by side, into dicom_image_bytes(file). */
vxm_status decoder_decode(dicom_decoder *decoder, const dicom_file *file, const uint8_t *packed,
                          size_t size, uint8_t *decoded, vxm_report *report);

/* Ends the process and waits for it. */
void decoder_stop(dicom_decoder *decoder);
