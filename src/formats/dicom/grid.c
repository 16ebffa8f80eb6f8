#include "formats/dicom/grid.h"

#include <stdlib.h>
#include <string.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/geometry.h"

/* How far slices may be from an even grid, in steps: without a word, and without resampling. */
static const double ROUNDING = 0.01, JITTER = 0.1;

enum { MAX_GROWTH = 8 }; /* resampled slices for each image */

static int compare_gaps(const void *a, const void *b) {
    return compare_known(*(const double *)a, *(const double *)b);
}

/* The step is a narrow gap, so that thin slices keep their detail, but not a freak one. */
static vxm_status plan_resampling(const read_request *request, const image_list *stack,
                                  slice_grid *grid) {
    const size_t count = stack->count - 1;
    double *gaps = malloc(count * sizeof *gaps);
    if (!gaps)
        return FAIL_OUT_OF_MEMORY(request->report);
    for (size_t i = 0; i < count; i++)
        gaps[i] = stack->images[i + 1]->location - stack->images[i]->location;
    qsort(gaps, count, sizeof *gaps, compare_gaps);
    const double span = stack->images[count]->location - grid->first;
    const double steps =
        clamp(round(span / gaps[count / 4]), (double)count, (double)count * MAX_GROWTH);
    *grid = (slice_grid){(size_t)steps + 1, grid->first, span / steps, true, 0};
    report_note(request->report,
                "%s: its %zu slices are unevenly spaced, from %.4g to %.4g mm apart, as if some "
                "were missing; resampled to %zu slices, %.4g mm apart",
                request->path, stack->count, gaps[0], gaps[count - 1], grid->count, grid->step);
    free(gaps);
    return VXM_OK;
}

static bool lies_on_grid(const image_list *stack, double step) {
    for (size_t i = 1; i < stack->count; i++) {
        const double steps = (stack->images[i]->location - stack->images[i - 1]->location) / step;
        if (!(round(steps) >= 1 && fabs(steps - round(steps)) < JITTER))
            return false;
    }
    return true;
}

/* A segmentation leaves out its empty frames, so its gaps are whole numbers of the true step. */
static vxm_status space_segmentation(const image_list *stack, slice_grid *grid,
                                     vxm_report *report) {
    enum { MAX_SLICES = 1 << 16 };
    const double declared = fabs(dicom_declared_spacing(stack->images[0]));
    const double span = stack->images[stack->count - 1]->location - grid->first;
    double narrowest = span;
    for (size_t i = 1; i < stack->count; i++)
        narrowest = fmin(narrowest, stack->images[i]->location - stack->images[i - 1]->location);
    double step = declared;
    for (int parts = 1; parts <= 4 && !lies_on_grid(stack, step); parts++)
        step = narrowest / parts;
    const bool even = lies_on_grid(stack, step);
    step = even ? step : narrowest;
    double steps = 0; /* gap by gap, so that a rounded step adds up to no error */
    for (size_t i = 1; i < stack->count; i++)
        steps += round((stack->images[i]->location - stack->images[i - 1]->location) / step);
    if (!(steps < fmax(MAX_SLICES, (double)stack->count)))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its segment spans %.4g mm in steps of %.4g mm, past the limit of %d slices; "
                    "correct its positions",
                    span, step, MAX_SLICES);
    const double thickness = even ? span / steps : fmax(span / steps, declared);
    *grid = (slice_grid){(size_t)steps + 1, grid->first, span / steps, true, 0.501 * thickness};
    return VXM_OK;
}

static vxm_status space_slices(const read_request *request, const image_list *stack,
                               slice_grid *grid) {
    const dicom_image *first = stack->images[0], *last = stack->images[stack->count - 1];
    *grid = (slice_grid){.count = stack->count, .first = first->location};
    if (stack->count == 1) {
        const double declared = fabs(dicom_declared_spacing(first));
        grid->step = isnan(declared) ? 1 : declared;
        return VXM_OK;
    }
    if (strcmp(first->file->modality, "SEG") == 0 || !isnan(first->segment))
        return space_segmentation(stack, grid, request->report);
    grid->step = (last->location - first->location) / (double)(stack->count - 1);
    double worst = 0;
    for (size_t i = 0; i < stack->count; i++)
        worst =
            fmax(worst, fabs(stack->images[i]->location - grid->first - (double)i * grid->step));
    if (worst > JITTER * grid->step)
        return plan_resampling(request, stack, grid);
    if (worst > ROUNDING * grid->step)
        report_note(request->report,
                    "%s: its slices are unevenly spaced, by up to %.2g mm; shown %.4g mm apart",
                    request->path, worst, grid->step);
    return VXM_OK;
}

/* The move from slice to slice for each unit of location: under gantry tilt, not the normal. */
static void find_advance(const image_list *stack, double advance[3]) {
    const dicom_image *first = stack->images[0], *last = stack->images[stack->count - 1];
    cross3(first->orientation, first->orientation + 3, advance);
    const double length = length3(advance);
    for (int axis = 0; axis < 3; axis++)
        advance[axis] = first == last ? advance[axis] / length
                                      : (last->position[axis] - first->position[axis]) /
                                            (last->location - first->location);
}

static void check_alignment(const read_request *request, const image_list *stack,
                            const double advance[3], double pixel) {
    const dicom_image *first = stack->images[0];
    double worst = 0;
    for (size_t i = 0; i < stack->count; i++) {
        const dicom_image *image = stack->images[i];
        double aside[3];
        for (int axis = 0; axis < 3; axis++)
            aside[axis] = image->position[axis] - first->position[axis] -
                          advance[axis] * (image->location - first->location);
        worst = fmax(worst, length3(aside));
    }
    if (worst > pixel / 2)
        report_note(request->report,
                    "%s: its slices are shifted sideways by up to %.3g mm, which is not corrected",
                    request->path, worst);
}

vxm_status grid_fit(const read_request *request, const image_list *stack, slice_grid *grid,
                    stored_volume *stored) {
    TRY(space_slices(request, stack, grid));
    const dicom_image *first = stack->images[0];
    const bool measured = first->pixel_spacing[0] > 0 && first->pixel_spacing[1] > 0;
    const double height = measured ? first->pixel_spacing[0] : 1;
    const double width = measured ? first->pixel_spacing[1] : 1;
    if (!measured && isnan(request->options->spacing[0]))
        report_note(request->report, "%s: it gives no pixel spacing; `spacing` sets one",
                    request->path);

    double advance[3];
    find_advance(stack, advance);
    check_alignment(request, stack, advance, fmin(width, height));
    const double *across = first->orientation, *down = first->orientation + 3;
    geometry_set_axis(stored, 0, across, width / length3(across));
    geometry_set_axis(stored, 1, down, height / length3(down));
    geometry_set_axis(stored, 2, advance, grid->step);
    geometry_set_origin(stored, first->position);
    if (stored->info.anatomical)
        geometry_to_ras(stored, "LPS");
    geometry_set_unit(stored, measured ? "mm" : "");
    /* Under gantry tilt, the slices lie closer together than the third axis is long. */
    if (isnan(request->options->spacing[2]))
        stored->info.spacing[2] = grid->step;
    return VXM_OK;
}
