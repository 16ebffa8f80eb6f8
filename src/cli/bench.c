/* voxmarch bench FILE: the work that docs/performance.md describes. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/input.h"
#include "cli/json_output.h"
#include "cli/orbit.h"
#include "cli/terminal.h"

#define SURFACE "relative,0:black:0,0.25:0,0.5:0.8,1:white:0.8"
#define HAZE "relative,0:black:0,1:white:0.02"

static const struct {
    const char *name, *transfer;
    vxm_mode mode;
    vxm_shade shade;
} SCENES[] = {
    {"surface", SURFACE, VXM_COMPOSITE, VXM_SHADE_NONE},
    {"shaded", SURFACE, VXM_COMPOSITE, VXM_SHADE_PHONG},
    {"haze", HAZE, VXM_COMPOSITE, VXM_SHADE_NONE},
    {"mip", HAZE, VXM_MIP, VXM_SHADE_NONE},
    /* The extras: what a user gets with no flags, and a haze in which nothing can be skipped. */
    {"default", "auto", VXM_COMPOSITE, VXM_SHADE_PHONG},
    {"fog", "relative,0:black:0.0002,1:white:0.002", VXM_COMPOSITE, VXM_SHADE_NONE},
};

enum { DEFAULT_SCENE = 4, FOG_SCENE = 5, SCENE_COUNT = sizeof SCENES / sizeof *SCENES };

typedef enum { MS, PLAIN_MS, PSNR, NO_RAY_CACHE_MS, NEW_TRANSFER_MS, SAMPLES, FIGURES } figure;

static const char *const FIGURE_NAMES[FIGURES] = {
    "ms", "plain_ms", "psnr", "no_ray_cache_ms", "new_transfer_ms", "samples"};

typedef struct {
    const vxm_volume *volume;
    vxm_renderer *fast, *plain, *uncached; /* the last two may be NULL */
    orbit path;
    double figures[SCENE_COUNT][FIGURES]; /* NaN where not measured */
} benchmark;

static bool is_on_gpu(const benchmark *bench) {
    return vxm_renderer_backend(bench->fast) == VXM_BACKEND_GPU;
}

static vxm_status create_renderers(benchmark *bench, const arguments *given, vxm_report *report) {
    vxm_renderer_options options = given->renderer;
    TRY(vxm_renderer_create(bench->volume, &options, &bench->fast, report));
    options.backend = vxm_renderer_backend(bench->fast);
    options.ray_cache = false;
    if (is_on_gpu(bench))
        TRY(vxm_renderer_create(bench->volume, &options, &bench->uncached, report));
    options.plain = true;
    options.simd = VXM_SIMD_AUTO;
    return given->quick ? VXM_OK
                        : vxm_renderer_create(bench->volume, &options, &bench->plain, report);
}

static vxm_status plan_orbit(benchmark *bench, int index, vxm_report *report) {
    const vxm_volume_info *info = vxm_volume_describe(bench->volume);
    const bool gpu = is_on_gpu(bench);
    vxm_scene scene = vxm_default_scene();
    scene.size[0] = gpu ? 1920 : 1024;
    scene.size[1] = gpu ? 1080 : 1024;
    scene.mode = SCENES[index].mode;
    scene.shade = SCENES[index].shade;
    if (index == DEFAULT_SCENE) {
        TRY(vxm_scene_resolve(&scene, bench->volume, report));
    } else {
        scene.step = gpu ? 0.5 : 1;
        scene.sampling = VXM_SAMPLING_POINT;
        scene.elevation = 20;
        scene.range[0] = info->min;
        scene.range[1] = info->max > info->min ? info->max : info->min + fmax(1, fabs(info->min));
        TRY(vxm_setting_parse(vxm_setting_find("tf"), &scene, SCENES[index].transfer, report));
    }
    orbit_around(&scene, gpu ? 16 : 8, &bench->path);
    return VXM_OK;
}

static vxm_status measure_scene(benchmark *bench, int index, vxm_report *report) {
    double *figures = bench->figures[index];
    for (int i = 0; i < FIGURES; i++)
        figures[i] = NAN;
    orbit *path = &bench->path;
    TRY(plan_orbit(bench, index, report));
    TRY(orbit_time(bench->fast, path, &figures[MS], report));
    if (bench->uncached)
        TRY(orbit_time(bench->uncached, path, &figures[NO_RAY_CACHE_MS], report));
    if (index == FOG_SCENE)
        TRY(orbit_count_samples(bench->volume, path, &figures[SAMPLES], report));
    if (bench->plain && (index < DEFAULT_SCENE || is_on_gpu(bench))) {
        TRY(orbit_compare(bench->fast, bench->plain, path, &figures[PSNR], report));
        TRY(orbit_time(bench->plain, path, &figures[PLAIN_MS], report));
    }
    /* As while a point is dragged: each frame has a table and a skip map of its own. */
    for (int view = 0; view < path->count; view++) {
        vxm_transfer *transfer = &path->views[view].transfer;
        path->views[view].range[0] +=
            1e-4 * view * (path->views[view].range[1] - path->views[view].range[0]);
        transfer->opacities[transfer->opacity_count - 1].opacity *= 1 - 0.001 * view;
    }
    return orbit_time(bench->fast, path, &figures[NEW_TRANSFER_MS], report);
}

static void print_as_json(const benchmark *bench) {
    json_object *root = json_object_new_object(), *scenes = json_object_new_object();
    const vxm_scene *view = &bench->path.views[0];
    json_object_object_add(root, "backend",
                           json_object_new_string(is_on_gpu(bench) ? "gpu" : "cpu"));
    json_object_object_add(root, "device",
                           json_object_new_string(vxm_renderer_device(bench->fast)));
    json_object_object_add(root, "size", json_of_integers(view->size, 2));
    json_object_object_add(root, "step", json_of_number(view->step));
    json_object_object_add(root, "views", json_object_new_int(bench->path.count));
    json_object_object_add(root, "scenes", scenes);
    json_object *extras = json_object_new_object();
    json_object_object_add(root, "extras", extras);
    for (int index = 0; index < SCENE_COUNT; index++) {
        json_object *figures = json_object_new_object();
        json_object_object_add(index < DEFAULT_SCENE ? scenes : extras, SCENES[index].name,
                               figures);
        for (int i = 0; i < FIGURES; i++)
            if (!isnan(bench->figures[index][i]))
                json_object_object_add(figures, FIGURE_NAMES[i],
                                       json_of_number(round(bench->figures[index][i] * 1e4) / 1e4));
    }
    print_json(root);
}

/* The first scene has every figure that the table shows. */
static bool has_column(const benchmark *bench, figure column) {
    return !isnan(bench->figures[0][column]);
}

static void print_row(const benchmark *bench, int index) {
    printf("\n%-8s", SCENES[index].name);
    for (figure column = 0; column < FIGURES; column++) {
        const double value = bench->figures[index][column];
        if (!has_column(bench, column))
            continue;
        if (isnan(value))
            printf("%17s", "-");
        else
            printf("%17.*f", column == PSNR || !is_on_gpu(bench) ? 1 : 3, value);
    }
}

static void print_as_table(const benchmark *bench) {
    const vxm_scene *view = &bench->path.views[0];
    printf("%s: %dx%d, step %g, %d views\n%-8s", vxm_renderer_device(bench->fast), view->size[0],
           view->size[1], view->step, bench->path.count, "scene");
    for (figure column = 0; column < FIGURES; column++)
        if (has_column(bench, column))
            printf("%17s", FIGURE_NAMES[column]);
    for (int index = 0; index < SCENE_COUNT; index++)
        print_row(bench, index);
    putchar('\n');
}

static vxm_status measure_and_print(benchmark *bench, const arguments *given, vxm_report *report) {
    TRY(create_renderers(bench, given, report));
    for (int index = 0; index < SCENE_COUNT; index++)
        TRY(measure_scene(bench, index, report));
    terminal_erase_progress();
    (given->json ? print_as_json : print_as_table)(bench);
    return VXM_OK;
}

vxm_status run_bench(const arguments *given, vxm_report *report) {
    vxm_volume *volume;
    TRY(open_input_for_rendering(given, &volume, report));
    benchmark bench = {.volume = volume};
    const vxm_status status = measure_and_print(&bench, given, report);
    vxm_renderer_destroy(bench.fast);
    vxm_renderer_destroy(bench.plain);
    vxm_renderer_destroy(bench.uncached);
    vxm_volume_destroy(volume);
    return status;
}
