#include "formats/dicom/voxels.h"

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/budget.h"
#include "formats/common/jobs.h"
#include "formats/dicom/pixels.h"
#include "volume/types.h"

typedef struct {
    const read_request *request;
    const image_list *stack;
    const slice_grid *grid;
    size_t name_start;
    stored_volume *stored;
    bool rescale_each; /* the images differ in type or rescaling, so the voxels are their values */
    bool backward;     /* the order in which one file holds them */
} volume_load;

typedef struct {
    pixel_reader reader;
    buffer images[2];
} load_state;

static double slope_of(const dicom_image *image) {
    return isnormal(image->slope) ? image->slope : 1;
}

static double intercept_of(const dicom_image *image) {
    return isnan(image->intercept) ? 0 : image->intercept;
}

#define NARROW(TYPE, c_type, rounding)                                                             \
    case TYPE:                                                                                     \
        for (size_t i = 0; i < count; i++)                                                         \
            ((c_type *)voxels)[i] = (c_type)rounding(values[i]);                                   \
        break

static void doubles_to_voxels(const double *values, size_t count, vxm_type type, void *voxels) {
    switch (type) {
        NARROW(VXM_INT8, int8_t, rint);
        NARROW(VXM_UINT16, uint16_t, rint);
        NARROW(VXM_INT16, int16_t, rint);
        NARROW(VXM_UINT32, uint32_t, rint);
        NARROW(VXM_INT32, int32_t, rint);
        NARROW(VXM_FLOAT32, float, );
        NARROW(VXM_FLOAT64, double, );
    default:
        NARROW(VXM_UINT8, uint8_t, rint);
    }
}

static vxm_status read_image(const volume_load *load, load_state *state, const dicom_image *image,
                             uint8_t *values, vxm_report *report) {
    const char *path = image->file->path;
    const vxm_status status =
        pixels_read(&state->reader, image, load->request->options->channel, values, report);
    return path == load->request->path ? status
                                       : report_about(report, status, path + load->name_start);
}

/* Makes a slice from `images[0]` and, by the share `weight` if that is not 0, the image after. */
static vxm_status blend(const volume_load *load, load_state *state, dicom_image *const *images,
                        double weight, uint8_t *slice, vxm_report *report) {
    enum { RUN = 1024 };
    const int sources = weight > 0 ? 2 : 1;
    const size_t pixels = dicom_pixel_count(images[0]->file);
    for (int k = 0; k < sources; k++) {
        const size_t size = pixels * vxm_type_size(images[k]->file->type);
        TRY(buffer_reserve(&state->images[k], size, "a slice", report));
        TRY(read_image(load, state, images[k], state->images[k].bytes, report));
    }
    const vxm_type type = load->stored->info.type;
    for (size_t first = 0; first < pixels; first += RUN) {
        const size_t count = min_size(RUN, pixels - first);
        double sums[RUN] = {0}, values[RUN];
        for (int k = 0; k < sources; k++) {
            const double share = k == 0 ? 1 - weight : weight;
            const double slope = load->rescale_each ? slope_of(images[k]) : 1;
            const double intercept = load->rescale_each ? intercept_of(images[k]) : 0;
            voxels_to_doubles(state->images[k].bytes, images[k]->file->type, first, count, values);
            for (size_t i = 0; i < count; i++)
                sums[i] += share * (slope * values[i] + intercept);
        }
        doubles_to_voxels(sums, count, type, slice + first * vxm_type_size(type));
    }
    return VXM_OK;
}

/* The image at or before a slice, and how far toward the next image the slice lies. */
static size_t image_for(const volume_load *load, size_t slice, double *weight) {
    const double negligible = 0.01;
    *weight = 0;
    if (!load->grid->resampled)
        return slice;
    dicom_image *const *images = load->stack->images;
    const double location = load->grid->first + (double)slice * load->grid->step;
    size_t low = 0, high = load->stack->count - 1;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(images[middle]->location <= location ? &low : &high) = middle;
    }
    const double share =
        (location - images[low]->location) / (images[high]->location - images[low]->location);
    if (share > negligible && share < 1 - negligible)
        *weight = share;
    return share >= 1 - negligible ? high : low;
}

static vxm_status load_slice(void *context, void *state, size_t index, vxm_report *report) {
    const volume_load *load = context;
    const size_t z = load->backward ? load->grid->count - 1 - index : index;
    uint8_t *slice = load->stored->voxels.bytes + load->stored->voxels.size / load->grid->count * z;
    double weight;
    dicom_image *const *images = load->stack->images + image_for(load, z, &weight);
    return weight > 0 || load->rescale_each ? blend(load, state, images, weight, slice, report)
                                            : read_image(load, state, images[0], slice, report);
}

static void release_state(void *argument) {
    load_state *state = argument;
    pixel_reader_free(&state->reader);
    buffer_free(&state->images[0]);
    buffer_free(&state->images[1]);
}

static bool rescale_alike(const image_list *stack) {
    const dicom_image *first = stack->images[0];
    for (size_t i = 1; i < stack->count; i++) {
        const dicom_image *image = stack->images[i];
        if (image->file->type != first->file->type || slope_of(image) != slope_of(first) ||
            intercept_of(image) != intercept_of(first))
            return false;
    }
    return true;
}

/* A decoder process holds several copies of an image, beside the memory of its own. */
static size_t scratch_bytes(const dicom_file *file) {
    const size_t image = dicom_image_bytes(file);
    return file->coding >= PIXELS_JPEG ? 8 * image + (2 << 20) : 3 * image;
}

vxm_status voxels_load(const read_request *request, const image_list *stack, const slice_grid *grid,
                       size_t name_start, stored_volume *stored) {
    const dicom_image *first = stack->images[0], *last = stack->images[stack->count - 1];
    volume_load load = {request,
                        stack,
                        grid,
                        name_start,
                        stored,
                        .rescale_each = !rescale_alike(stack),
                        .backward = first->number > last->number};
    if (!load.rescale_each) {
        stored->slope = slope_of(first);
        stored->intercept = intercept_of(first);
    }
    const int64_t dims[3] = {first->file->columns, first->file->rows, (int64_t)grid->count};
    TRY(stored_set_shape(stored, dims, load.rescale_each ? VXM_FLOAT32 : first->file->type,
                         request->report));
    TRY(budget_allocate(request, stored));
    const job_list jobs = {.stage = "reading slices",
                           .count = grid->count,
                           .context = &load,
                           .run = load_slice,
                           .state_size = sizeof(load_state),
                           .release = release_state,
                           .scratch_bytes = scratch_bytes(first->file),
                           .voxels = &stored->voxels,
                           .backward = load.backward};
    return jobs_run(&jobs, request->report);
}
