/* Sorts images into series: those that can be stacked into one volume. */
#pragma once

#include "formats/dicom/file.h"
#include "formats/format.h"

typedef struct {
    dicom_image **images;
    size_t count;
} image_list;

/* Gives the images of the chosen series; by default, the one with the most. At least one of the
 * files must have an image. The caller frees `chosen->images`, even after a failure. */
vxm_status grouping_choose(const read_request *request, const dicom_file *files, size_t file_count,
                           image_list *chosen);

/* An order for numbers that may be missing, in which NaN comes last. */
static inline int compare_known(double a, double b) {
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}
