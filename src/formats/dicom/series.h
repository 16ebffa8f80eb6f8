/* From the images of many files to stacks of slices: series, time frames, grids and voxels. */
#pragma once

#include <pthread.h>

#include "dataset/source.h"
#include "formats/dicom/pixels.h"
#include "formats/format.h"

enum { MAX_SERIES = 4096 }; /* and so of segments */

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
    bool to_rgb;          /* its YBR samples are converted */
    pthread_mutex_t lock; /* of the frames' backgrounds */

    /* If all the segments of a file are read together: each of `images` then stands for those at
     * its place, and a voxel is a segment's number. */
    struct {
        image_list *places; /* one for each of `images`; NULL for any other series */
        dicom_image **images;
        uint16_t *channel_of; /* by number; segments that overlap are in different channels */
        int channels;
        vxm_type type;
    } merged;
} dicom_series;

/* Sorts into frames the series that the options ask for; by default, the one with the most images.
 * At least one file must have an image. The caller frees the series, even after a failure. */
vxm_status series_choose(const read_request *request, const dicom_file *files, size_t file_count,
                         dicom_series *series);

void series_free(dicom_series *series);

/* Gives each frame its grid and its way of rescaling. */
vxm_status series_plan(const read_request *request, dicom_series *series);

/* Sets the shape, type, rescaling and geometry of one frame, and notes what is odd about it. */
vxm_status series_describe(const read_request *request, const dicom_series *series, size_t frame,
                           vxm_dataset *volume);

/* What one thread keeps from slice to slice. It starts zeroed. */
typedef struct {
    pixel_reader reader;
    buffer planes; /* of YBR, or of a segment */
    struct decoded_image {
        buffer pixels, lut;
        const dicom_file *lut_file;
    } decoded[2]; /* those that a slice is interpolated between */
} slice_scratch;

vxm_status series_read_slice(dicom_series *series, slice_scratch *scratch, plane_index plane,
                             uint8_t *voxels, vxm_report *report);
void slice_scratch_free(void *scratch);

/* ---- Labels and colour ----------------------------------------------------------------------- */

/* Says whether the series is scalar, labels or colour, and gives its labels' table or palette. */
vxm_status series_set_content(const read_request *request, dicom_series *series,
                              vxm_dataset *dataset);

/* Paints, over zeros, the merged segments of one channel at one place. */
vxm_status read_segments(const dicom_series *series, slice_scratch *scratch,
                         const image_list *place, int channel, uint8_t *voxels, vxm_report *report);

/* Gives red, green or blue of a YBR_FULL image. */
vxm_status read_ybr_as_rgb(slice_scratch *scratch, const dicom_image *image, int channel,
                           uint8_t *voxels, vxm_report *report);

/* An order for numbers that may be missing, in which NaN comes last. */
static inline int compare_known(double a, double b) {
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}
