/* From the images of many files to stacks of slices: series, time frames, grids and voxels. */
#pragma once

#include <pthread.h>

#include "dataset/source.h"
#include "formats/dicom/pixels.h"
#include "formats/format.h"

typedef struct {
    dicom_image **images;
    size_t count;
} image_list;

/* The even grid that a stack is read into. */
typedef struct {
    size_t count;
    double first, step; /* locations along the normal */
    bool resampled;     /* if not, slice i is image i */
    double reach;       /* of a segmentation's images, past which slices are empty; or 0 */
} slice_grid;

/* The images of one time frame, in rising order of location. */
typedef struct {
    dicom_image **images;
    size_t count;
    slice_grid grid;
    bool rescale_each; /* the images differ in type or rescaling, so the voxels are their values */
    double background; /* the voxel that stands for padding; NaN until it is needed */
} image_stack;

/* Images that can be stacked. One DICOM series may hold several, such as a localizer and a scan. */
typedef struct {
    image_stack *frames;
    size_t frame_count;
    dicom_image **images; /* what the frames point into */
    bool anatomical;
    pthread_mutex_t lock; /* of the frames' backgrounds */
} dicom_series;

/* Sorts into frames the series that the options ask for; by default, the one with the most images.
 * At least one file must have an image. The caller frees both arrays, even after a failure. */
vxm_status series_choose(const read_request *request, const dicom_file *files, size_t file_count,
                         dicom_series *series);

/* Gives each frame its grid and its way of rescaling. */
vxm_status series_plan(const read_request *request, dicom_series *series);

/* Sets the shape, type, rescaling and geometry of one frame, and notes what is odd about it. */
vxm_status series_describe(const read_request *request, const dicom_series *series, size_t frame,
                           vxm_dataset *volume);

/* What one thread keeps from slice to slice. It starts zeroed. */
typedef struct {
    pixel_reader reader;
    struct decoded_image {
        buffer pixels, lut;
        const dicom_file *lut_file;
    } decoded[2]; /* those that a slice is interpolated between */
} slice_scratch;

vxm_status series_read_slice(dicom_series *series, slice_scratch *scratch, plane_index plane,
                             uint8_t *voxels, vxm_report *report);
void slice_scratch_free(void *scratch);

/* An order for numbers that may be missing, in which NaN comes last. */
static inline int compare_known(double a, double b) {
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}
