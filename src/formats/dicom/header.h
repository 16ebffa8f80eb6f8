/* A walk through a file's elements, as far as its pixel data. */
#pragma once

#include "formats/dicom/file.h"

/* Reads the file at `file->path`, whose other fields are zero, and checks that all its pixels are
 * there. A failure leaves no images, but keeps the attributes that were found before it. */
vxm_status dicom_file_read(dicom_file *file, vxm_report *report);
