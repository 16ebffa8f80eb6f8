/* The pixel data element: what it holds, and whether all of that is there. */
#pragma once

#include "formats/dicom/file.h"

enum {
    TAG_FLOAT_PIXELS = 0x7fe00008,
    TAG_DOUBLE_PIXELS = 0x7fe00009,
    TAG_INTEGER_PIXELS = 0x7fe00010,
};

static inline bool is_pixel_data(uint32_t tag) {
    return tag == TAG_FLOAT_PIXELS || tag == TAG_DOUBLE_PIXELS || tag == TAG_INTEGER_PIXELS;
}

/* With `cursor` at the element's value, sets the file's type and coding, and gives each image its
 * bytes. Images that the header did not describe one by one start as copies of `common`. */
vxm_status pixel_data_locate(dicom_cursor *cursor, const dicom_element *element,
                             const dicom_image *common, dicom_file *file, vxm_report *report);
