/* A scene file of format version 1 that uses every setting opens whole. */
#include "support.h"

#define assert_holds(field, ...)                                                                   \
    assert_memory_equal(&(field), (&(__typeof__(field)){__VA_ARGS__}), sizeof(field))

static void assert_reading(const vxm_read_options *read) {
    assert_holds(read->dims, 16, 12, 10);
    assert_holds(read->type, VXM_INT16);
    assert_holds(read->endian, VXM_BIG_ENDIAN);
    assert_holds(read->offset, 16);
    assert_holds(read->spacing, 0.5, 0.75, 1.25);
    assert_holds(read->channel, 1);
    assert_holds(read->frame, 2);
    assert_holds(read->series, 3);
}

static void assert_transfer(const vxm_transfer *transfer) {
    assert_true(!transfer->in_data_units && transfer->robust);
    assert_holds(transfer->color_space, VXM_COLOR_LAB);
    assert_holds(transfer->opacity_unit, 0.8);
    assert_holds(transfer->color_count, 2);
    assert_holds(transfer->colors, {0, {0, 0.2, 1}}, {1, {0.95, 0.123, 0.25}});
    assert_holds(transfer->opacity_count, 3);
    assert_holds(transfer->opacities, {0, 0, 0.5, 0}, {0.4, 0.1, 0.3, 0.6}, {1, 0.9, 0.5, 0});
    assert_holds(transfer->gradient_count, 2);
    assert_holds(transfer->gradients, {0, 0.25, 0.5, 0}, {30, 1, 0.5, 0});
}

static void assert_sampling(const vxm_scene *scene) {
    assert_holds(scene->size, 96, 72);
    assert_holds(scene->background, 0.1, 0.2, 0.3, 0.5);
    assert_holds(scene->mode, VXM_PATH);
    assert_holds(scene->iso, 42.5);
    assert_holds(scene->sampling, VXM_SAMPLING_POINT);
    assert_holds(scene->filter, VXM_FILTER_CUBIC);
    assert_holds(scene->step, 0.35);
    assert_holds(scene->supersample, 2);
    assert_holds(scene->range, 3, 95);
    assert_holds(scene->crop, 0.05, 0.95, 0.1, 0.9, 0.15, 0.85);
    assert_holds(scene->clip.count, 2);
    assert_holds(scene->clip.planes, {1, 1, 0, 11}, {0, -0.5, 1, 7.5});
    assert_true(scene->log_scale && scene->scale_bar && scene->color_bar && scene->axes);
}

static void assert_light(const vxm_scene *scene) {
    assert_holds(scene->shade, VXM_SHADE_SOFT);
    assert_holds(scene->ambient, 0.25);
    assert_holds(scene->diffuse, 0.65);
    assert_holds(scene->specular, 0.45);
    assert_holds(scene->specular_power, 12);
    assert_holds(scene->key_azimuth, 55);
    assert_holds(scene->key_elevation, -15);
    assert_holds(scene->key_light, 1.5);
    assert_holds(scene->sky_light, 0.75);
    assert_holds(scene->samples, 16);
    assert_holds(scene->bounces, 3);
    assert_holds(scene->seed, 7);
    assert_holds(scene->exposure, 0.5);
}

static void assert_camera(const vxm_scene *scene) {
    assert_holds(scene->view, VXM_VIEW_LEFT);
    assert_holds(scene->azimuth, 125);
    assert_holds(scene->elevation, -20);
    assert_holds(scene->fov, 40);
    assert_holds(scene->zoom, 1.4);
    assert_holds(scene->target, 3.5, 4.25, 5);
    assert_holds(scene->up, VXM_AXIS_Y);
    assert_true(scene->ortho && scene->fit);
}

static void every_setting_comes_back(void **state) {
    (void)state;
    vxm_read_options read = vxm_default_read_options();
    read.memory = 1 << 20;
    vxm_scene scene = vxm_default_scene();
    vxm_report report = {0};
    char volume[4096];
    assert_ok(vxm_scene_load(PROMISES "/version-1/every-setting.json", volume, sizeof volume, &read,
                             &scene, &report),
              &report);
    assert_string_equal(volume, PROMISES "/version-1/lumps.raw");
    assert_holds(read.memory, 1 << 20); /* which is about the machine, and so stays */
    assert_reading(&read);
    assert_transfer(&scene.transfer);
    assert_sampling(&scene);
    assert_light(&scene);
    assert_camera(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_setting_comes_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
