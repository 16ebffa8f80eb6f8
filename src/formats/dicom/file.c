#include "formats/dicom/file.h"

#include <string.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/list.h"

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

bool dicom_file_is_index(const dicom_file *file) {
    return strcmp(file->object_class, "1.2.840.10008.1.3.10") == 0;
}

void dicom_file_free(dicom_file *file) {
    free(file->images);
    file->images = NULL;
    file->image_count = 0;
}

double dicom_declared_spacing(const dicom_image *image) {
    if (isnormal(image->slice_spacing))
        return image->slice_spacing;
    return image->thickness > 0 ? image->thickness : NAN;
}
