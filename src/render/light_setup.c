#include "render/light_setup.h"

#include <float.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "volume/volume.h"

double unit_gradient_length(const frame_source *source) {
    const double step = source->scene->step * source->volume->unit;
    return 2 * step * source->fetch.gain / fabs(source->volume->slope);
}

static void to_stride(const march_light *light, const double direction[3], float stride[3]) {
    for (int row = 0; row < 3; row++) {
        const float *entries = light->to_stride[row];
        stride[row] = (float)dot3((double[3]){entries[0], entries[1], entries[2]}, direction);
    }
}

static void describe_key(const vxm_scene *scene, const vxm_camera *camera, march_light *light) {
    const double azimuth = radians(scene->key_azimuth), elevation = radians(scene->key_elevation);
    double direction[3];
    for (int i = 0; i < 3; i++)
        direction[i] =
            cos(elevation) * (sin(azimuth) * camera->right[i] - cos(azimuth) * camera->forward[i]) +
            sin(elevation) * camera->up[i];
    to_stride(light, direction, light->key_stride);
    light->key_cosine = (float)(cos(elevation) * cos(azimuth));
}

/* A Fibonacci spiral over half the sphere, at distances that are shuffled along it. */
static void describe_taps(double reach_steps, march_light *light) {
    const double golden_angle = M_PI * (3 - sqrt(5));
    for (int i = 0; i < OCCLUSION_TAPS; i++) {
        const double z = (i + 0.5) / OCCLUSION_TAPS, ring = sqrt(1 - z * z);
        to_stride(light, (double[3]){ring * cos(golden_angle * i), ring * sin(golden_angle * i), z},
                  light->taps[i]);
        const double share = (i * 7 % OCCLUSION_TAPS + 1.0) / OCCLUSION_TAPS;
        light->taps[i][3] = light->lift + (float)(reach_steps * share * sqrt(share));
    }
}

march_light describe_light(const frame_source *source, const vxm_camera *camera) {
    const vxm_volume *volume = source->volume;
    const vxm_scene *scene = source->scene;
    const double step = scene->step * volume->unit;
    const double gamma = scene->mode == VXM_PATH ? 2.2 : 1; /* paths carry linear light */
    march_light light = {
        .ambient = (float)scene->ambient,
        .diffuse = (float)scene->diffuse,
        .specular = (float)scene->specular,
        .specular_power = (float)scene->specular_power,
        .key = (float)pow(scene->key_light, gamma),
        .sky = (float)pow(scene->sky_light, gamma),
        .lift = (float)(1.2 * volume_mean_spacing(volume) / step),
        .bounces = scene->bounces,
        .seed = (uint32_t)scene->seed,
    };
    for (int row = 0; row < 3; row++) {
        const double *entries = &volume->world_to_index[4 * row];
        const double *next_row = &volume->world_to_index[4 * ((row + 1) % 3)];
        light.metric[row] = (float)(dot3(entries, entries) * step * step);
        light.metric[3 + row] = (float)(2 * dot3(entries, next_row) * step * step);
        for (int column = 0; column < 3; column++) {
            light.to_stride[row][column] = (float)(entries[column] * step);
            light.from_stride[row][column] = (float)(volume->info.affine[4 * row + column] / step);
        }
    }
    const double across_range = (scene->range[1] - scene->range[0]) * unit_gradient_length(source);
    /* Anything smaller is rounding, and would light a flat region with speckle. The cubic filter
     * rounds before it takes differences, so there rounding grows with the levels themselves. */
    double rounding = 5e-7 * across_range;
    for (int end = 0; end < 2 && scene->filter == VXM_FILTER_CUBIC; end++) {
        const double level = volume_level_of(volume, scene->range[end]) - source->fetch.lowest;
        rounding = fmax(rounding,
                        FLT_EPSILON * fabs(level * volume->slope) * unit_gradient_length(source));
    }
    const double noise = scene->log_scale ? 0 : rounding / volume->unit;
    light.flat = (float)clamp(noise * noise, 1e-37, 1e37);
    /* A field that would cross its whole range within this distance is surely a surface. */
    const double surface_width = fmax(16 * volume->unit, volume->radius / 4);
    light.surface_scale = (float)fmin(surface_width / across_range, 1e37);

    describe_key(scene, camera, &light);
    if (scene->shade == VXM_SHADE_SOFT)
        describe_taps(volume->radius / 6 / step, &light);
    return light;
}
