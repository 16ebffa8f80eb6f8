/* Reads a volume's survey for the kind of thing that it shows, and gives colours and opacities to
 * suit. A "place" runs from 0 to 1 over the scene's range. */
#pragma once

#include "scene/auto_range.h"

enum { MOST_STOPS = 16 };

typedef struct {
    double place;
    uint32_t rgb;
    double opacity;
} stop;

typedef struct {
    int count;
    stop stops[MOST_STOPS]; /* rising, from place 0 to place 1 */
    double surface;         /* the place of the level surface that shows the most */
} look;

/* The scene's range must be resolved. */
look choose_look(const vxm_scene *scene, const vxm_volume *volume, const volume_survey *survey,
                 data_traits traits);
