/* One pass of a picture: over whole volumes at once, or brick by brick. */
#pragma once

#include "render/cache.h"

typedef struct {
    voxel_cache *cache;
    const scene_view *view;
    const vxm_team *team;
    brick_grid grid;
    cached_volume *entries[MAX_FIELDS];
    const baked_table *tables; /* one for each field */
    march_frame frame;         /* as for whole volumes, without skipping */
    march_layer layers[MAX_FIELDS];
    bool plain;
} render_pass;

vxm_status pass_run(const render_pass *pass, film_target target, vxm_report *report);
