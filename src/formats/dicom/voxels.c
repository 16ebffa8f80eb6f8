#include "formats/dicom/voxels.h"

#include <string.h>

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
    double background; /* the voxel that stands for padding */
} volume_load;

typedef struct {
    pixel_reader reader;
    buffer stored, sums;
} load_state;

static double slope_of(const dicom_image *image) {
    return isnormal(image->slope) && !image->file->lut.size ? image->slope : 1;
}

static double intercept_of(const dicom_image *image) {
    return isnan(image->intercept) || image->file->lut.size ? 0 : image->intercept;
}

static vxm_type type_of(const dicom_image *image) {
    return image->file->lut.size ? VXM_UINT16 : image->file->type;
}

static size_t slice_pixels(const dicom_image *image) {
    return (size_t)image->file->width * (size_t)image->file->height;
}

/* Padding that is background already stays: the lowest value there is, or a CT's just below air. */
static bool has_padding_to_replace(const dicom_image *image) {
    const dicom_file *file = image->file;
    if (isnan(file->padding[0]))
        return false;
    if (file->lut.size || slope_of(image) < 0 || strcmp(file->photometric, "MONOCHROME1") == 0)
        return true;
    const double low = slope_of(image) * file->padding[0] + intercept_of(image);
    const double high = slope_of(image) * file->padding[1] + intercept_of(image);
    if (strcmp(file->modality, "CT") == 0 && low >= -4096 && high <= -1000)
        return false;
    return file->is_signed || file->type >= VXM_FLOAT32 || file->padding[0] != 0 ||
           file->padding[1] != 0;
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

static vxm_status about_file(const volume_load *load, const dicom_image *image, vxm_status status,
                             vxm_report *report) {
    const char *path = image->file->path;
    return path == load->request->path ? status
                                       : report_about(report, status, path + load->name_start);
}

/* Adds `weight` times each of the image's voxels to `sums`, with `background` for its padding. */
static vxm_status add_image(const volume_load *load, load_state *state, const dicom_image *image,
                            double weight, double background, double *sums, vxm_report *report) {
    const dicom_file *file = image->file;
    const size_t pixels = slice_pixels(image), size = vxm_type_size(file->type);
    const uint16_t *lut = NULL;
    if (file->lut.size)
        TRY(pixels_read_lut(&state->reader, file, &lut, report));
    TRY(buffer_reserve(&state->stored, pixels * size, "a slice", report));
    TRY(pixels_read(&state->reader, image, load->request->options->channel, state->stored.bytes,
                    report));
    const double slope = load->rescale_each ? slope_of(image) : 1;
    const double intercept = load->rescale_each ? intercept_of(image) : 0;
    const double low = has_padding_to_replace(image) ? file->padding[0] : NAN;
    const double high = file->padding[1], last_entry = (double)dicom_lut_entries(file) - 1;
    for (size_t first = 0; first < pixels; first += RUN_VOXELS) {
        const size_t count = min_size(RUN_VOXELS, pixels - first);
        double words[RUN_VOXELS], values[RUN_VOXELS]; /* padding may lie past the stored bits */
        voxels_to_doubles(state->stored.bytes, file->type, first, count, words);
        pixels_keep_stored_bits(file, state->stored.bytes + first * size, count);
        voxels_to_doubles(state->stored.bytes, file->type, first, count, values);
        for (size_t i = 0; i < count; i++) {
            double value = values[i];
            const bool is_padding =
                (value >= low && value <= high) || (words[i] >= low && words[i] <= high);
            if (lut)
                value = lut[(size_t)clamp(value - file->lut.descriptor[1], 0, last_entry)];
            sums[first + i] += weight * (is_padding ? background : slope * value + intercept);
        }
    }
    return VXM_OK;
}

/* Leaves in `state->sums` the mix of `images[0]` and, if `weight` is not 0, the image after. */
static vxm_status blend(const volume_load *load, load_state *state, dicom_image *const *images,
                        double weight, double background, vxm_report *report) {
    const size_t size = slice_pixels(images[0]) * sizeof(double);
    TRY(buffer_reserve(&state->sums, size, "a slice", report));
    double *sums = memset(state->sums.bytes, 0, size);
    for (int k = 0; k < (weight > 0 ? 2 : 1); k++)
        TRY(about_file(
            load, images[k],
            add_image(load, state, images[k], k ? weight : 1 - weight, background, sums, report),
            report));
    return VXM_OK;
}

/* The image at or before a slice, and how far toward the next image the slice lies. NULL for a
 * slice that a segmentation leaves out. */
static dicom_image *const *image_for(const volume_load *load, size_t slice, double *weight) {
    const double negligible = 0.01;
    dicom_image *const *images = load->stack->images;
    *weight = 0;
    if (!load->grid->resampled)
        return images + slice;
    const double location = load->grid->first + (double)slice * load->grid->step;
    size_t low = 0, high = load->stack->count - 1;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(images[middle]->location <= location ? &low : &high) = middle;
    }
    const double fraction =
        (location - images[low]->location) / (images[high]->location - images[low]->location);
    if (load->grid->reach > 0) {
        images += fraction > 0.5 ? high : low;
        return fabs(images[0]->location - location) <= load->grid->reach ? images : NULL;
    }
    if (fraction > negligible && fraction < 1 - negligible)
        *weight = fraction;
    return images + (fraction >= 1 - negligible ? high : low);
}

static vxm_status load_slice(void *context, void *argument, size_t index, vxm_report *report) {
    const volume_load *load = context;
    load_state *state = argument;
    const size_t z = load->backward ? load->grid->count - 1 - index : index;
    uint8_t *slice = load->stored->voxels.bytes + load->stored->voxels.size / load->grid->count * z;
    double weight;
    dicom_image *const *images = image_for(load, z, &weight);
    if (!images)
        return VXM_OK;
    const dicom_image *image = images[0];
    if (weight > 0 || load->rescale_each || image->file->lut.size ||
        has_padding_to_replace(image)) {
        TRY(blend(load, state, images, weight, load->background, report));
        doubles_to_voxels((const double *)state->sums.bytes, slice_pixels(image),
                          load->stored->info.type, slice);
        return VXM_OK;
    }
    const int channel = load->request->options->channel;
    TRY(about_file(load, image, pixels_read(&state->reader, image, channel, slice, report),
                   report));
    pixels_keep_stored_bits(image->file, slice, slice_pixels(image));
    return VXM_OK;
}

static void release_state(void *argument) {
    load_state *state = argument;
    pixel_reader_free(&state->reader);
    buffer_free(&state->stored);
    buffer_free(&state->sums);
}

/* Padding becomes the darkest true voxel in a sample of the slices. */
static vxm_status find_background(volume_load *load, vxm_report *report) {
    enum { SAMPLED = 16 };
    const image_list *stack = load->stack;
    bool padded = false;
    for (size_t i = 0; i < stack->count; i++)
        padded |= has_padding_to_replace(stack->images[i]);
    if (!padded)
        return VXM_OK;
    report_note(report, "%s: its padding is read as the darkest of its true values",
                load->request->path);
    const double sign = load->stored->info.inverted != (load->stored->slope < 0) ? -1 : 1;
    const size_t count = min_size(stack->count, SAMPLED);
    load_state state = {0};
    double darkest = INFINITY;
    vxm_status status = VXM_OK;
    for (size_t k = 0; k < count && status == VXM_OK; k++) {
        dicom_image *const *image = stack->images + (2 * k + 1) * stack->count / (2 * count);
        status = blend(load, &state, image, 0, NAN, report);
        const double *values = (const double *)state.sums.bytes;
        for (size_t i = 0; status == VXM_OK && i < slice_pixels(*image); i++)
            darkest = sign * values[i] < darkest ? sign * values[i] : darkest;
    }
    release_state(&state);
    load->background = isfinite(darkest) ? sign * darkest : 0;
    return status;
}

static bool rescale_alike(const image_list *stack) {
    const dicom_image *first = stack->images[0];
    for (size_t i = 1; i < stack->count; i++) {
        const dicom_image *image = stack->images[i];
        if (type_of(image) != type_of(first) || slope_of(image) != slope_of(first) ||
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
    const int64_t dims[3] = {first->file->width, first->file->height, (int64_t)grid->count};
    TRY(stored_set_shape(stored, dims, load.rescale_each ? VXM_FLOAT32 : type_of(first),
                         request->report));
    TRY(budget_allocate(request, stored));
    TRY(find_background(&load, request->report));
    const job_list jobs = {.stage = "reading slices",
                           .count = grid->count,
                           .context = &load,
                           .run = load_slice,
                           .state_size = sizeof(load_state),
                           .release = release_state,
                           .scratch_bytes = scratch_bytes(first->file) + 8 * slice_pixels(first),
                           .voxels = &stored->voxels,
                           .backward = load.backward};
    return jobs_run(&jobs, request->report);
}
