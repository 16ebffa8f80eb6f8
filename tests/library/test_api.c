/* What the public header promises, apart from pictures. */

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

static double ball(double x, double y, double z) {
    return fmax(0, 200 - 2 * (x * x + y * y + z * z));
}

/* Resolved, with something awkward in every kind of setting. */
static vxm_scene awkward_scene(void) {
    vxm_volume *volume = make_volume("dims=24x24x24 spacing=0.7,0.9,1.1 type=uint8", ball);
    vxm_scene scene = vxm_default_scene();
    apply_flags("size=40x30 background=0.1/0.2/0.3/0.4 step=0.3 clip=1,0,0,30/0,1e-3,1,25.5 "
                "crop=0,1,0.1,0.9,0,1 axes=on",
                NULL, &scene, NULL);
    vxm_report report = {0};
    assert_ok(vxm_scene_resolve(&scene, volume, &report), &report);
    scene.transfer.color_space = VXM_COLOR_LAB;
    scene.transfer.colors[1].rgb[0] = 1.0 / 3;
    scene.transfer.opacities[1].sharpness = 0.25;
    scene.transfer.robust = true;
    scene.transfer.opacity_unit = 0.1;
    scene.transfer.gradient_count = 2;
    scene.transfer.gradients[0] = (vxm_opacity_point){-1, 0, 0.3, 0.7};
    scene.transfer.gradients[1] = (vxm_opacity_point){1e-7 / 3, 1, 0.5, 0};
    vxm_volume_destroy(volume);
    return scene;
}

static void every_setting_survives_a_trip_through_text(void **state) {
    (void)state;
    vxm_scene scene = awkward_scene(), copy = vxm_default_scene();
    vxm_report report = {0};
    for (size_t i = 0; vxm_setting_at(i); i++) {
        const vxm_setting *setting = vxm_setting_at(i);
        if (setting->group != VXM_GROUP_SCENE)
            continue;
        char text[8192];
        const size_t length = vxm_setting_format(setting, &scene, text, sizeof text);
        assert_int_equal(vxm_setting_format(setting, &scene, NULL, 0), length);
        assert_int_equal(strlen(text), length);
        assert_ok(vxm_setting_parse(setting, &copy, text, &report), &report);
    }
    assert_memory_equal(&scene, &copy, sizeof scene);
}

static void every_setting_survives_a_trip_through_a_file(void **state) {
    (void)state;
    char path[] = "scene-XXXXXX", volume[64];
    close(mkstemp(path));
    const char *const name = "a \"quoted\"\t\\ name";
    const vxm_scene scenes[] = {awkward_scene(), vxm_default_scene()};
    for (int i = 0; i < 2; i++) {
        vxm_read_options read = vxm_default_read_options(), read_copy = read;
        apply_flags(i ? "channel=2" : "dims=3x4x5 type=int16 offset=5G spacing=1e-7,0.1,3", &read,
                    NULL, NULL);
        vxm_scene copy = scenes[!i];
        vxm_report report = {0};
        assert_ok(vxm_scene_save(path, name, &read, &scenes[i], &report), &report);
        assert_int_equal(vxm_scene_load(path, volume, 4, &read_copy, &copy, NULL), VXM_ERROR_FILE);
        assert_memory_equal(&copy, &scenes[!i], sizeof copy);
        assert_ok(vxm_scene_load(path, volume, sizeof volume, &read_copy, &copy, &report), &report);
        assert_string_equal(volume, name);
        assert_memory_equal(&read, &read_copy, sizeof read);
        assert_memory_equal(&scenes[i], &copy, sizeof copy);
    }
    unlink(path);
}

static void a_function_without_points_keeps_its_other_fields(void **state) {
    (void)state;
    const char *const texts[] = {"auto", "rgb", "relative,lab",
                                 "rgb,unit:2,gradient:0:0,gradient:9:1"};
    for (int i = 0; i < 4; i++) {
        vxm_scene scene = vxm_default_scene();
        char text[64];
        assert_int_equal(vxm_setting_parse(vxm_setting_find("tf"), &scene, texts[i], NULL), VXM_OK);
        vxm_setting_format(vxm_setting_find("tf"), &scene, text, sizeof text);
        assert_string_equal(text, texts[i]);
    }
}

static void the_overlay_alone_is_what_a_render_draws(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=4x4x4 type=uint8", ball);
    const char *flags = "size=160x120 background=transparent tf=0:black:0,9:#ff0000:0 axes=on "
                        "scale-bar=on color-bar=on";
    vxm_scene scene = vxm_default_scene();
    apply_flags(flags, NULL, &scene, NULL);
    vxm_image *image = render(volume, "size=160x120"); /* whose old pixels must not show */
    vxm_report report = {0};
    assert_ok(vxm_render_overlay(volume, &scene, &image, &report), &report);
    assert_alike(image, render(volume, "%s", flags), INFINITY, "overlay");
    vxm_volume_destroy(volume);
}

static vxm_status try_render(const vxm_volume *volume, const vxm_scene *scene, vxm_image **image,
                             vxm_report *report) {
    vxm_renderer_options options = vxm_default_renderer_options();
    options.backend = VXM_BACKEND_CPU;
    vxm_renderer *renderer;
    vxm_status status = vxm_renderer_create(volume, &options, &renderer, report);
    if (status == VXM_OK)
        status = vxm_render(renderer, scene, image, report);
    vxm_renderer_destroy(renderer);
    return status;
}

static void resolving_a_scene_keeps_its_picture(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=24x24x24 type=uint8", ball);
    vxm_scene scene = vxm_default_scene();
    apply_flags("size=40x30", NULL, &scene, NULL);
    vxm_image *image = NULL;
    vxm_report report = {0};
    assert_ok(vxm_scene_resolve(&scene, volume, &report), &report);
    assert_false(isnan(scene.zoom + scene.range[0] + scene.target[2] + scene.azimuth));
    assert_ok(try_render(volume, &scene, &image, &report), &report);
    assert_alike(image, render(volume, "size=40x30"), INFINITY, "resolved");
    vxm_volume_destroy(volume);
}

static void a_struct_from_an_older_header_gets_defaults(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=24x24x24 type=uint8", ball);
    vxm_scene scene;
    memset(&scene, 0x55, sizeof scene);
    vxm_fill_defaults(VXM_GROUP_SCENE, &scene, offsetof(vxm_scene, azimuth));
    apply_flags("size=40x30", NULL, &scene, NULL);
    vxm_image *image = NULL;
    vxm_report report = {0};
    assert_ok(vxm_scene_resolve(&scene, volume, &report), &report);
    assert_memory_equal(&scene.azimuth, "\x55\x55\x55\x55", 4);
    assert_ok(try_render(volume, &scene, &image, &report), &report);
    assert_alike(image, render(volume, "size=40x30"), INFINITY, "older struct");
    vxm_volume_destroy(volume);
}

static void nonsense_in_a_struct_is_refused_by_name(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=4x4x4 type=uint8", ball);
    enum { CASES = 7 };
    vxm_scene scenes[CASES];
    for (int i = 0; i < CASES; i++)
        scenes[i] = vxm_default_scene();
    scenes[0].step = 0;
    scenes[1].mode = (vxm_mode)99;
    scenes[2].transfer.color_count = -1;
    scenes[3].struct_size = 0;
    scenes[4].target[1] = 3;
    scenes[5].transfer.opacity_unit = NAN;
    scenes[6].transfer.gradient_count = 1;
    scenes[6].transfer.gradients[0].opacity = 2;
    const char *const named[] = {"step",   "mode", "colour points",   "struct_size",
                                 "target", "unit", "gradient point 1"};
    for (int i = 0; i < CASES; i++) {
        vxm_image *image = NULL;
        vxm_report report = {0};
        assert_int_equal(try_render(volume, &scenes[i], &image, &report), VXM_ERROR_ARGUMENT);
        assert_non_null(strstr(report.message, named[i]));
        assert_int_equal(try_render(volume, &scenes[i], &image, NULL), VXM_ERROR_ARGUMENT);
    }
    vxm_volume_destroy(volume);
}

static bool stop_at_stage(void *user, const char *stage, double fraction) {
    assert_true(fraction >= 0 && fraction <= 1);
    return strcmp(stage, user) != 0;
}

static void a_cancelled_renderer_still_works(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=24x24x24 type=uint8", ball);
    vxm_scene scene = vxm_default_scene();
    vxm_renderer_options options = vxm_default_renderer_options();
    apply_flags("size=40x30 backend=cpu", NULL, &scene, &options);
    vxm_renderer *renderer;
    vxm_image *image = NULL;
    vxm_report report = {.progress = stop_at_stage, .user = "preparing"};
    assert_ok(vxm_renderer_create(volume, &options, &renderer, &report), &report);
    assert_int_equal(vxm_render(renderer, &scene, &image, &report), VXM_CANCELLED);
    report.user = "rendering";
    assert_int_equal(vxm_render(renderer, &scene, &image, &report), VXM_CANCELLED);
    report.user = "never";
    assert_ok(vxm_render(renderer, &scene, &image, &report), &report);
    assert_alike(image, render(volume, "size=40x30"), INFINITY, "after cancelling");
    vxm_renderer_destroy(renderer);
    vxm_volume_destroy(volume);
}

static void memory_is_copied_and_its_size_checked(void **state) {
    (void)state;
    uint8_t bytes[] = {9, 0xff, 0xfe, 0x01, 0x00};
    vxm_read_options options = vxm_default_read_options();
    apply_flags("dims=2x1x1 type=int16 endian=big offset=1", &options, NULL, NULL);
    vxm_volume *volume;
    vxm_report report = {0};
    assert_int_equal(vxm_volume_from_memory(bytes, 4, &options, &volume, &report),
                     VXM_ERROR_ARGUMENT);
    assert_null(volume);
    assert_ok(vxm_volume_from_memory(bytes, 5, &options, &volume, &report), &report);
    memset(bytes, 0, sizeof bytes);
    assert_near(vxm_volume_value(volume, 0, 0, 0), -2, 0);
    assert_near(vxm_volume_value(volume, 1, 0, 0), 256, 0);
    assert_true(isnan(vxm_volume_value(volume, 2, 0, 0)));
    assert_near(vxm_volume_describe(volume)->mean, 127, 0);
    vxm_volume_destroy(volume);
}

static void assert_transfer_gives(const char *flags, double x, const double expected[4]) {
    vxm_scene scene = vxm_default_scene();
    apply_flags(flags, NULL, &scene, NULL);
    double rgba[4];
    vxm_transfer_evaluate(&scene.transfer, x, rgba);
    for (int i = 0; i < 4; i++)
        assert_near(rgba[i], expected[i], 0.004);
}

static void transfer_functions_blend_in_their_colour_space(void **state) {
    (void)state;
    assert_transfer_gives("tf=0:black:0,10:#ff0000:1", 2.5, (double[]){0.25, 0, 0, 0.25});
    assert_transfer_gives("tf=0:black:0,10:#ff0000:1", 99, (double[]){1, 0, 0, 1});
    assert_transfer_gives("tf=hsv,0:#ff0000,1:#0000ff", 0.5, (double[]){0, 1, 0, 0});
    assert_transfer_gives("tf=hsv-wrap,0:#ff0000,1:#0000ff", 0.5, (double[]){1, 0, 1, 0});
    assert_transfer_gives("tf=lab,0:black,1:white", 0.5, (double[]){0.466, 0.466, 0.466, 0});
    assert_transfer_gives("tf=diverging,0:#3b4cc0,1:#b40426", 0.5,
                          (double[]){0.865, 0.865, 0.865, 0});
    assert_transfer_gives("tf=step,0:black,1:white", 0.1, (double[]){1, 1, 1, 0});
    assert_transfer_gives("tf=0:white:0:0.2:0,1:1", 0.2, (double[]){1, 1, 1, 0.5});
    assert_transfer_gives("tf=0:white:0:0.5:1,1:1", 0.49, (double[]){1, 1, 1, 0});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_setting_survives_a_trip_through_text),
        cmocka_unit_test(every_setting_survives_a_trip_through_a_file),
        cmocka_unit_test(a_function_without_points_keeps_its_other_fields),
        cmocka_unit_test(the_overlay_alone_is_what_a_render_draws),
        cmocka_unit_test(resolving_a_scene_keeps_its_picture),
        cmocka_unit_test(a_struct_from_an_older_header_gets_defaults),
        cmocka_unit_test(nonsense_in_a_struct_is_refused_by_name),
        cmocka_unit_test(a_cancelled_renderer_still_works),

        cmocka_unit_test(memory_is_copied_and_its_size_checked),
        cmocka_unit_test(transfer_functions_blend_in_their_colour_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
