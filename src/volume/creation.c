/* From a selected volume, or from voxels, to a volume that is ready to render. */
#include <stdlib.h>
#include <string.h>

#include "base/affine.h"
#include "base/machine.h"
#include "volume/survey.h"
#include "volume/volume.h"

static vxm_status take_slab(vxm_volume *volume, const vxm_team *team, vxm_report *report) {
    volume->team = team ? *team : (vxm_team){.size = 1};
    const int slices = volume->info.dims[2], rank = volume->team.rank, members = volume->team.size;
    if (rank < 0 || rank >= members)
        return FAIL(report, VXM_ERROR_ARGUMENT, "a team of %d has no rank %d", members, rank);
    volume->part = whole_box(volume->info.dims);
    volume->part.first[2] = team_first_slice(slices, rank, members);
    volume->part.size[2] = team_first_slice(slices, rank + 1, members) - volume->part.first[2];
    return VXM_OK;
}

/* A volume with all but its voxels. */
static vxm_status begin(const vxm_dataset *stored, const vxm_team *team, vxm_volume **made,
                        vxm_report *report) {
    static atomic_uint_least64_t last_id;
    vxm_volume *volume = *made = malloc(sizeof *volume);
    if (!volume)
        return FAIL_OUT_OF_MEMORY(report);
    *volume = (vxm_volume){.id = ++last_id,
                           .references = 1,
                           .info = stored->info,
                           .unit = affine_shortest_axis(stored->info.affine),
                           .radius = affine_box_radius(stored->info.affine, stored->info.dims),
                           .level_type = stored->info.type,
                           .slope = stored->slope,
                           .intercept = stored->intercept,
                           .memory = INFINITY};
    volume->info.content = VXM_CONTENT_SCALAR;
    volume->channel = BLANK_CHANNEL;
    if (!affine_invert(volume->info.affine, volume->world_to_index))
        return FAIL(report, VXM_ERROR_FORMAT, "its axes span no box; give `spacing`");
    const file_set *files = stored->source ? &stored->source->files : &(file_set){0};
    if (files->count > 0) {
        if (!(volume->files.identities = calloc(files->count, sizeof *files->identities)))
            return FAIL_OUT_OF_MEMORY(report);
        memcpy(volume->files.identities, files->identities,
               files->count * sizeof *files->identities);
        volume->files.count = files->count;
    }
    return take_slab(volume, team, report);
}

static vxm_status store(vxm_volume *volume, const vxm_read_options *options, const char *beside,
                        vxm_report *report) {
    const memory_budget budget = storage_budget(&volume->stored, options);
    volume->memory = budget.memory;
    volume->paged = !budget.fits || volume->team.size > 1; /* BRIDGE */
    if (!budget.fits || volume->team.size > 1)
        return storage_page(&volume->stored, volume->part, budget.memory, beside, report);
    TRY(storage_load(&volume->stored, budget.memory, &volume->levels, report));
    dataset_release(&volume->stored);
    return VXM_OK;
}

/* Measures the stored voxels, and from then on gives levels. */
static vxm_status measure(vxm_volume *volume, vxm_report *report) {
    voxel_statistics statistics;
    TRY(statistics_measure(volume, &statistics, report));
    const double first = volume->slope * statistics.min + volume->intercept;
    const double last = volume->slope * statistics.max + volume->intercept;
    if (!isfinite(last - first))
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its values span more than a double holds; check the type and the byte order");
    volume->info.min = fmin(first, last);
    volume->info.max = fmax(first, last);
    volume->info.mean = volume->slope * statistics.mean + volume->intercept;

    volume->conversion = choose_conversion(volume->info.type, &statistics);
    volume->level_type = volume->conversion.level_type;
    volume->intercept += volume->slope * volume->conversion.offset;
    volume->slope *= volume->conversion.scale;
    const bool paged = vxm_volume_is_paged(volume);
    if (!paged && volume->conversion.changes_voxels)
        TRY(convert_buffer(&volume->conversion, &volume->levels, report));
    if (paged || volume->team.size > 1)
        TRY(survey_keep(volume, report));
    if (paged) /* the image and the threads need addresses too */
        volume->memory = fmin(volume->memory, address_space_available() / 2);
    return VXM_OK;
}

static vxm_status keep_if_made(vxm_status status, vxm_volume **volume) {
    if (status != VXM_OK) {
        vxm_volume_destroy(*volume);
        *volume = NULL;
    }
    return status;
}

vxm_status volume_read_stored(vxm_dataset *stored, const vxm_read_options *options,
                              const char *beside, vxm_volume **volume, vxm_report *report) {
    const vxm_status status = begin(stored, options->team, volume, report);
    if (status == VXM_OK)
        (*volume)->stored = dataset_share(stored);
    dataset_release(stored);
    return keep_if_made(status == VXM_OK ? store(*volume, options, beside, report) : status,
                        volume);
}

vxm_status volume_read(vxm_dataset *stored, const vxm_read_options *options, vxm_volume **volume,
                       vxm_report *report) {
    TRY(volume_read_stored(stored, options, NULL, volume, report));
    return keep_if_made(measure(*volume, report), volume);
}

vxm_status volume_from_voxels(const vxm_dataset *description, buffer *voxels, const vxm_team *team,
                              vxm_volume **volume, vxm_report *report) {
    TRY(keep_if_made(begin(description, team, volume, report), volume));
    (*volume)->levels = *voxels;
    *voxels = (buffer){0};
    return keep_if_made(measure(*volume, report), volume);
}
