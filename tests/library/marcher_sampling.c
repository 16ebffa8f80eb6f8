/* Pre-integration, the cubic filter, surfaces, passes, classification and cuts. */
#include "support.h"

#define FROM_X "ortho azimuth=0 elevation=0 "

static const double ONE_LEVEL = 1.0 / 255;

static double uniform(double x, double y, double z) {
    (void)x, (void)y, (void)z;
    return 100;
}

static double ramp_along_x(double x, double y, double z) {
    (void)y, (void)z;
    return 100 + 10 * x;
}

static double radius(double x, double y, double z) {
    return sqrt(x * x + y * y + z * z);
}

static void preintegration_finds_a_peak_thinner_than_a_step(void **state) {
    (void)state;
    vxm_volume *ramp = make_volume("dims=11x8x8 type=float32", ramp_along_x);
    const double steps[] = {0.05, 0.5, 1.7, 4};
    for (int i = 0; i < 4; i++) /* the layer is 0.2 thick */
        assert_near(
            centre_of(render(ramp,
                             FROM_X "size=9x9 shade=none step=%g "
                                    "tf=103:white:0,103:white:0.9,105:white:0.9,105:white:0",
                             steps[i]),
                      RED),
            1 - pow(0.1, 0.2), 0.01); /* a GPU places its ends to 1/256 of a voxel */
    vxm_volume_destroy(ramp);
}

static void preintegration_beats_point_sampling_by_six_decibels(void **state) {
    (void)state;
    vxm_volume *shells = make_volume("dims=32x32x32 type=float32", radius);
    const char *flags =
        "size=64x64 azimuth=20 zoom=1.5 tf=0:#ff8020:0,11.8:0,12:0.9,12.2:0,30:white:0";
    vxm_image *truth = render(shells, "%s sampling=point step=0.05", flags);
    vxm_image *point = render(shells, "%s sampling=point", flags);
    const double to_beat = psnr(point, truth) + 6;
    vxm_image_destroy(point);
    assert_alike(render(shells, "%s", flags), truth, to_beat, "pre-integrated");
    vxm_volume_destroy(shells);
}

static double one_bright_plane(double x, double y, double z) {
    (void)x, (void)z;
    return y == 0 ? 240 : 0;
}

static void the_cubic_filter_is_a_b_spline(void **state) {
    (void)state;
    vxm_volume *plane =
        make_volume("dims=4x7x4 type=uint8", one_bright_plane); /* 9 across corners */
    vxm_image *image =
        render(plane, FROM_X "size=45x45 mode=mip filter=cubic tf=0:black,240:white");
    for (int pixel = -12; pixel <= 12; pixel++) {
        const double y = fabs(pixel / 5.0);
        assert_near(channel_at(image, 22 + pixel, 22, RED),
                    (pow(fmax(2 - y, 0), 3) - 4 * pow(fmax(1 - y, 0), 3)) / 6, 1.5 * ONE_LEVEL);
    }
    vxm_image_destroy(image);
    vxm_volume_destroy(plane);
}

static void a_level_surface_is_exact_at_any_step(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=32x32x32 type=float32", radius);
    const double steps[] = {0.5, 3};
    for (int i = 0; i < 2; i++) {
        vxm_image *image = render(volume,
                                  FROM_X "size=65x65 mode=iso iso=12 specular=0 step=%g "
                                         "tf=0:white,30:white",
                                  steps[i]);
        for (int aside = 0; aside <= 13; aside++) {
            const double sine = aside * 32 * sqrt(3) / 65 / 12;
            assert_near(channel_at(image, 32 + aside, 32, RED), 0.2 + 0.7 * sqrt(1 - sine * sine),
                        2 * ONE_LEVEL);
        }
        assert_near(channel_at(image, 32 + 15, 32, RED), 0, 0);
        vxm_image_destroy(image);
    }
    vxm_volume_destroy(volume);
}

static void supersampling_gives_an_edge_its_share(void **state) {
    (void)state;
    vxm_volume *box = make_volume("dims=3x4x12 type=uint8", uniform); /* 13 across corners */
    /* The box's side runs a quarter of the way into the pixel. */
    vxm_image *image = render(
        box, FROM_X "size=13x13 mode=mip supersample=4 tf=0:white,1:white target=1,1.75,5.5");
    assert_near(channel_at(image, 8, 6, RED), 0.25, ONE_LEVEL);
    assert_near(channel_at(image, 4, 6, RED), 0.75, ONE_LEVEL);
    vxm_image_destroy(image);
    vxm_volume_destroy(box);
}

static void refining_ends_in_exactly_the_whole_picture(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=16x16x16 type=float32", radius);
    const char *const scenes[] = {"size=40x30 supersample=3", "size=40x30 mode=path samples=9"};
    for (int i = 0; i < 2; i++) {
        vxm_scene scene = vxm_default_scene();
        apply_flags(scenes[i], NULL, &scene, NULL);
        assert_int_equal(vxm_scene_passes(&scene), 9);
        vxm_renderer *renderer = make_renderer(volume, "");
        vxm_image *image = NULL;
        vxm_report report = {0};
        assert_ok(vxm_refine(renderer, &scene, 0, 1, &image, &report), &report);
        assert_int_equal(vxm_refine(renderer, &scene, 2, 3, &image, NULL), VXM_ERROR_ARGUMENT);
        assert_ok(vxm_refine(renderer, &scene, 1, 5, &image, &report), &report);
        assert_ok(vxm_refine(renderer, &scene, 5, 9, &image, &report), &report);
        assert_alike(image, render(volume, "%s", scenes[i]), INFINITY, scenes[i]);
        vxm_renderer_destroy(renderer);
    }
    vxm_volume_destroy(volume);
}

static void gradient_opacity_and_the_opacity_unit_scale_the_opacity(void **state) {
    (void)state;
    vxm_volume *ramp = make_volume("dims=200x8x8 spacing=0.5,2,2 type=float32", ramp_along_x);
    for (int sampling = VXM_SAMPLING_POINT; sampling <= VXM_SAMPLING_PREINTEGRATED; sampling++) {
        vxm_scene scene = vxm_default_scene();
        apply_flags(FROM_X "size=1x1 shade=none tf=0:white:0.2,1:white:0.2 crop=0.4,0.6,0,1,0,1",
                    NULL, &scene, NULL);
        scene.sampling = (vxm_sampling)sampling;
        scene.transfer.opacity_unit = 2;
        scene.transfer.gradient_count = 2; /* the field rises by 15 a mean spacing */
        scene.transfer.gradients[0] = (vxm_opacity_point){5, 0, 0.5, 0};
        scene.transfer.gradients[1] = (vxm_opacity_point){45, 1, 0.5, 0};
        assert_near(centre_of(render_scene(ramp, &scene, ""), RED),
                    1 - pow(1 - 0.2 * 0.25, 20 / 2.0), ONE_LEVEL);
    }
    vxm_volume_destroy(ramp);
}

static void a_log_scale_spreads_decades_evenly(void **state) {
    (void)state;
    vxm_volume *cube = make_volume("dims=4x4x4 type=uint16", uniform);
    const char *flags = FROM_X "size=1x1 log-scale range=10,100000 tf=0:black:0,1:white:0.4";
    assert_near(centre_of(render(cube, "%s mode=mip", flags), RED), 0.25, ONE_LEVEL);
    assert_near(centre_of(render(cube, "%s mode=average", flags), RED), 0.25, ONE_LEVEL);
    assert_near(centre_of(render(cube, "%s background=transparent", flags), ALPHA), 1 - pow(0.9, 4),
                ONE_LEVEL);
    vxm_volume_destroy(cube);
}

static void cuts_shorten_a_ray_by_just_what_they_remove(void **state) {
    (void)state;
    vxm_volume *slab = make_volume("dims=20x8x8 spacing=2,2,2 type=uint8", uniform);
    const struct {
        const char *flags;
        double voxels;
    } cuts[] = {{"crop=0.13,0.61,0,1,0,1", 9.6},
                {"clip=1,0,0,10", 5.5},
                {"clip=-3,0,0,-30/1,1,0,30", 6.5},
                {"clip=0,1,0,6", 0},
                {"crop=0,0.5,0,1,0,1 clip=-1,0,0,-12.2", 3.4}};
    for (size_t i = 0; i < sizeof cuts / sizeof *cuts; i++)
        assert_near(
            centre_of(render(slab, FROM_X "size=1x1 shade=none tf=0:white:0.1,1:white:0.1 %s",
                             cuts[i].flags),
                      RED),
            1 - pow(0.9, cuts[i].voxels), ONE_LEVEL);
    vxm_volume_destroy(slab);
}

static double noise(double x, double y, double z) {
    return 150 + 40 * sin(x * 7 + y * y * 3 + z * z * z);
}

static void a_cut_face_is_lit_as_the_plane_it_is(void **state) {
    (void)state;
    vxm_volume *rough = make_volume("dims=16x16x16 spacing=1,2,1 type=uint8", noise);
    const char *const modes[] = {"mode=composite", "mode=iso iso=50"};
    for (int i = 0; i < 2; i++) {
        vxm_image *image = render(
            rough, FROM_X "size=9x9 zoom=8 specular=0 tf=0:white:0.9,1:white:0.9 clip=4,3,0,75 %s",
            modes[i]);
        for (int pixel = 0; pixel < 81; pixel++)
            assert_near(channel_at(image, pixel % 9, pixel / 9, RED), 0.2 + 0.7 * 0.8,
                        1.5 * ONE_LEVEL);
        vxm_image_destroy(image);
    }
    vxm_volume_destroy(rough);
}

static void picking_finds_what_a_pixel_shows(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=33x33x33 type=float32", radius);
    const char *const scenes[] = {"tf=9.9:white:1,10:white:0", "mode=iso iso=10"};
    for (int i = 0; i < 2; i++) {
        vxm_scene scene = vxm_default_scene();
        apply_flags("size=41x41 azimuth=90 elevation=0", NULL, &scene, NULL);
        apply_flags(scenes[i], NULL, &scene, NULL);
        vxm_hit hit;
        vxm_report report = {0};
        assert_ok(vxm_scene_pick(&scene, volume, 23, 17, &hit, &report), &report);
        assert_true(hit.found && hit.voxel[0] < 16 && hit.voxel[1] > 16 && hit.voxel[2] > 16);
        assert_near(radius(hit.position[0] - 16, hit.position[1] - 16, hit.position[2] - 16), 10,
                    0.3);
        assert_near(hit.value, 10, 0.9);
        assert_ok(vxm_scene_pick(&scene, volume, 2, 20, &hit, &report), &report);
        assert_false(hit.found);
    }
    vxm_volume_destroy(volume);
}

int main(int count, char **words) {
    choose_device(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(preintegration_finds_a_peak_thinner_than_a_step),
        cmocka_unit_test(preintegration_beats_point_sampling_by_six_decibels),
        cmocka_unit_test(the_cubic_filter_is_a_b_spline),
        cmocka_unit_test(a_level_surface_is_exact_at_any_step),
        cmocka_unit_test(supersampling_gives_an_edge_its_share),
        cmocka_unit_test(refining_ends_in_exactly_the_whole_picture),
        cmocka_unit_test(gradient_opacity_and_the_opacity_unit_scale_the_opacity),
        cmocka_unit_test(a_log_scale_spreads_decades_evenly),
        cmocka_unit_test(cuts_shorten_a_ray_by_just_what_they_remove),
        cmocka_unit_test(a_cut_face_is_lit_as_the_plane_it_is),
        cmocka_unit_test(picking_finds_what_a_pixel_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
