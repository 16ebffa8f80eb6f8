/* The benchmark's unit of work: one scene, seen from all around. */
#pragma once

#include "voxmarch.h"

enum { MOST_VIEWS = 16 };

typedef struct {
    int count;
    vxm_scene views[MOST_VIEWS];
} orbit;

void orbit_around(const vxm_scene *scene, int views, orbit *path);

/* Milliseconds a frame: the median of several orbits, after a warm-up. */
vxm_status orbit_time(vxm_renderer *renderer, const orbit *path, double *milliseconds,
                      vxm_report *report);

/* The PSNR between two renderers' colours, in the view where it is lowest; 99 dB at most. */
vxm_status orbit_compare(vxm_renderer *renderer, vxm_renderer *reference, const orbit *path,
                         double *decibels, vxm_report *report);

/* The mean count of a frame's samples, if no ray skips or stops. */
vxm_status orbit_count_samples(const vxm_volume *volume, const orbit *path, double *samples,
                               vxm_report *report);
