#include "volume/creation.h"

#include <stdlib.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "volume/paging.h"
#include "volume/survey.h"

/* Half the longest of the box's four diagonals, which differ if it is sheared. */
static double radius_of(const vxm_volume_info *info) {
    double longest = 0;
    for (int flipped = 0; flipped < 4; flipped++) {
        double diagonal[3], in_world[3];
        for (int axis = 0; axis < 3; axis++)
            diagonal[axis] = axis == flipped ? -info->dims[axis] : info->dims[axis];
        affine_vector(info->affine, diagonal, in_world);
        longest = fmax(longest, length3(in_world));
    }
    return longest / 2;
}

static vxm_status derive_geometry(vxm_volume *volume, vxm_report *report) {
    vxm_volume_info *info = &volume->info;
    if (!affine_invert(info->affine, volume->world_to_index))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its axes are zero, parallel or not finite; correct the header, or give "
                    "`spacing`");
    double lengths[3];
    affine_spacing(info->affine, lengths);
    volume->unit = affine_shortest_axis(info->affine);
    for (int axis = 0; axis < 3; axis++)
        if (info->spacing[axis] == 0)
            info->spacing[axis] = lengths[axis];
    volume->radius = radius_of(info);
    return VXM_OK;
}

static vxm_status share_out(vxm_volume *volume, const stored_volume *stored,
                            const vxm_read_options *options, vxm_report *report) {
    volume->team = options->team ? *options->team : (vxm_team){.size = 1};
    const int *dims = volume->info.dims, rank = volume->team.rank, members = volume->team.size;
    if (rank < 0 || rank >= members)
        return FAIL(report, VXM_ERROR_ARGUMENT, "a team of %d has no rank %d", members, rank);
    const int first = team_first_slice(dims[2], rank, members);
    volume->part = (voxel_box){
        {0, 0, first}, {dims[0], dims[1], team_first_slice(dims[2], rank + 1, members) - first}};

    const memory_budget budget = stored_budget(stored, options);
    /* More memory may be free now than when the file was mapped. */
    const bool aligned = (uintptr_t)stored->voxels.bytes % vxm_type_size(stored->info.type) == 0;
    volume->memory = budget.memory;
    volume->paged = stored->voxels.backed_by_file && (budget.pages || !aligned);
    return VXM_OK;
}

static vxm_status take_levels(vxm_volume *volume, stored_volume *stored,
                              const voxel_statistics *statistics, vxm_report *report) {
    volume->conversion = choose_conversion(stored->info.type, statistics);
    volume->level_type = volume->conversion.level_type;
    volume->slope = stored->slope * volume->conversion.scale;
    volume->intercept = stored->slope * volume->conversion.offset + stored->intercept;
    if (!volume->paged && volume->conversion.changes_voxels)
        TRY(stored_rewrite(stored, vxm_type_size(volume->level_type), convert_to_levels,
                           &volume->conversion, "converting", report));
    volume->swapped = stored->swapped;
    volume->levels = stored->voxels;
    stored->voxels = (buffer){0};
    return VXM_OK;
}

static vxm_status prepare(vxm_volume *volume, stored_volume *stored,
                          const vxm_read_options *options, vxm_report *report) {
    volume->info = stored->info;
    TRY(derive_geometry(volume, report));
    if (!isnormal(stored->slope) || !isfinite(stored->intercept))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its rescale slope is zero or its rescaling not finite; correct the header");
    TRY(share_out(volume, stored, options, report));
    if (!volume->paged)
        TRY(stored_unswap(stored, report));
    else if (!(volume->recent = calloc(1, sizeof *volume->recent)))
        return FAIL_OUT_OF_MEMORY(report);

    voxel_statistics statistics;
    const size_t slice = (size_t)volume->info.dims[0] * volume->info.dims[1];
    const statistics_scope scope = {slice * volume->part.first[2], voxel_count(volume->part.size),
                                    volume->paged, &volume->team};
    TRY(statistics_measure_part(stored, &scope, &statistics, report));
    TRY(buffer_check_file(&stored->voxels, report));
    const double first = stored->slope * statistics.min + stored->intercept;
    const double last = stored->slope * statistics.max + stored->intercept;
    if (!isfinite(last - first))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its values span more than a double holds; check the type and the byte order");
    volume->info.min = fmin(first, last);
    volume->info.max = fmax(first, last);
    volume->info.mean = stored->slope * statistics.mean + stored->intercept;

    TRY(take_levels(volume, stored, &statistics, report));
    if (volume->paged || volume->team.size > 1)
        TRY(survey_keep(volume, report));
    volume->sources = stored->sources;
    stored->sources = (source_list){0};
    return VXM_OK;
}

vxm_status volume_create(stored_volume *stored, const vxm_read_options *options,
                         vxm_volume **volume, vxm_report *report) {
    *volume = calloc(1, sizeof **volume);
    if (!*volume)
        return FAIL_OUT_OF_MEMORY(report);
    const vxm_status status = prepare(*volume, stored, options, report);
    if (status != VXM_OK) {
        vxm_volume_destroy(*volume);
        *volume = NULL;
    }
    return status;
}
