/* Pictures whose pixels can be worked out by hand. */
#include "support.h"

#define FROM_X "ortho azimuth=0 elevation=0 "
#define WHITE_FOG(opacity) "shade=none tf=0:white:0,100:white:" #opacity " "

static double uniform(double x, double y, double z) {
    (void)x, (void)y, (void)z;
    return 100;
}

static double ramp_along_x(double x, double y, double z) {
    (void)y, (void)z;
    return 100 + 10 * x;
}

static const double ONE_LEVEL = 1.0 / 255;

static void a_slab_has_the_same_opacity_at_any_step(void **state) {
    (void)state;
    vxm_volume *slab = make_volume("dims=11x8x8 type=uint8", uniform);
    const double steps[] = {0.01, 0.1, 0.5, 0.7, 1, 3, 10.99, 11, 50};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        assert_near(
            centre_of(render(slab, FROM_X WHITE_FOG(0.1) "size=9x9 step=%g", steps[i]), RED),
            1 - pow(0.9, 11), ONE_LEVEL);
    vxm_volume_destroy(slab);
}

static void a_single_slice_is_one_voxel_thick(void **state) {
    (void)state;
    const char *const shapes[] = {"dims=1x6x6 type=uint8", "dims=1x1x1 type=float32"};
    for (int i = 0; i < 2; i++) {
        vxm_volume *slice = make_volume(shapes[i], uniform);
        assert_near(centre_of(render(slice, FROM_X WHITE_FOG(0.6) "size=1x1 step=2"), RED), 0.6,
                    ONE_LEVEL);
        vxm_volume_destroy(slice);
    }
}

static void a_camera_inside_integrates_from_the_eye(void **state) {
    (void)state;
    vxm_volume *cube = make_volume("dims=20x20x20 type=uint16", uniform);
    const double far_away = 10 * sqrt(3) / sin(M_PI / 12);
    const double distances[] = {0.5, 4, 10, 30}; /* the third is on the face */
    for (int i = 0; i < 4; i++) {
        vxm_image *image = render(cube, WHITE_FOG(0.05) "size=9x9 azimuth=0 elevation=0 zoom=%.17g",
                                  far_away / distances[i]);
        assert_near(centre_of(image, RED), 1 - pow(0.95, 10 + fmin(distances[i], 10)), ONE_LEVEL);
    }
    vxm_volume_destroy(cube);
}

/* 50 at a radius of 12, and linear, so that interpolation finds the surface exactly. */
static double ball(double x, double y, double z) {
    return 50 + 12 - sqrt(x * x + y * y + z * z);
}

static void a_sphere_stays_round_under_unequal_spacing(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=64x32x16 spacing=0.5,1,2 type=float32", ball);
    const double pixels_per_unit = 65 / (32 * sqrt(3));
    const int views[][2] = {{0, 0}, {90, 0}, {0, 90}, {30, -90}, {37, 41}};
    for (int i = 0; i < 5; i++) {
        vxm_image *image = render(volume,
                                  "ortho size=65x65 step=0.1 shade=none azimuth=%d elevation=%d "
                                  "tf=49.95:white:0,50.05:white:0.02",
                                  views[i][0], views[i][1]);
        for (int aside = -10; aside <= 10; aside += 5) {
            const double chord = 2 * sqrt(144 - pow(aside / pixels_per_unit, 2));
            const double expected = 1 - pow(0.98, chord / 0.5);
            assert_near(channel_at(image, 32 + aside, 32, RED), expected, 0.01);
            assert_near(channel_at(image, 32, 32 + aside, RED), expected, 0.01);
        }
        assert_near(channel_at(image, 32 + 15, 32, RED) + channel_at(image, 32, 32 - 15, RED), 0,
                    0);
        vxm_image_destroy(image);
    }
    vxm_volume_destroy(volume);
}

static double lopsided(double x, double y, double z) {
    return fabs(x - 4) < 2 && fabs(y - 8) < 2 && fabs(z - 12) < 2 ? 100 : 0;
}

/* The centre of the brightness, in pixels to the right of and above the image's centre. */
static void assert_marker_at(vxm_image *image, double right, double up) {
    const int width = vxm_image_width(image), height = vxm_image_height(image);
    double total = 0, x_sum = 0, y_sum = 0;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            total += channel_at(image, x, y, RED);
            x_sum += channel_at(image, x, y, RED) * (x + 0.5 - width / 2.0);
            y_sum += channel_at(image, x, y, RED) * (height / 2.0 - y - 0.5);
        }
    }
    vxm_image_destroy(image);
    assert_near(x_sum / total, right, 0.25);
    assert_near(y_sum / total, up, 0.25);
}

static void a_lopsided_marker_is_never_mirrored(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=32x32x32 type=uint8", lopsided);
    const struct {
        const char *flags;
        double right, up;
    } views[] = {
        {"azimuth=0 elevation=0", 8, 12},
        {"azimuth=90 elevation=0", -4, 12},
        {"azimuth=180 elevation=0", -8, 12},
        {"azimuth=0 elevation=90", 8, -4},
        {"azimuth=0 elevation=-90", 8, 4},
        {"azimuth=0 elevation=0 up=y", 4, 8},
        {"azimuth=0 elevation=0 up=x", 12, 4},
        {"azimuth=0 elevation=0 size=100x160", 8, 12},
        {"azimuth=0 elevation=0 zoom=1.5", 12, 18},
        {"azimuth=0 elevation=0 target=0,20.5,30.5", 3, -3},
    };
    const double radius = 16 * sqrt(3), scale = 100 / (2 * radius);
    for (size_t i = 0; i < sizeof views / sizeof *views; i++)
        assert_marker_at(render(volume, "ortho size=120x100 " WHITE_FOG(0.1) "%s", views[i].flags),
                         views[i].right * scale, views[i].up * scale);

    const double perspective = 50 / tan(M_PI / 12) / (radius / sin(M_PI / 12) - 4);
    assert_marker_at(render(volume, "size=120x100 " WHITE_FOG(0.1) "azimuth=0 elevation=0"),
                     8 * perspective, 12 * perspective);
    vxm_volume_destroy(volume);
}

static void projections_show_the_highest_lowest_and_mean_value(void **state) {
    (void)state;
    vxm_volume *ramp = make_volume("dims=11x5x5 type=uint8", ramp_along_x);
    const char *const modes[] = {"mip", "minip", "average"};
    const double expected[] = {150, 50, 100};
    for (int i = 0; i < 3; i++) {
        vxm_image *image = render(
            ramp,
            FROM_X "size=33x33 mode=%s step=0.3 tf=0:black:0,255:white:0 background=transparent",
            modes[i]);
        assert_near(channel_at(image, 16, 16, ALPHA), 1, 0);
        assert_near(channel_at(image, 0, 0, ALPHA), 0, 0);
        assert_near(centre_of(image, RED), expected[i] / 255, 0.6 * ONE_LEVEL);
    }
    vxm_volume_destroy(ramp);
}

static double tilted_plane(double x, double y, double z) {
    (void)z;
    return 12 - x - 0.25 * y;
}

static void phong_follows_the_normal_in_the_world(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=40x20x10 spacing=1,2,4 type=float32", tilted_plane);
    for (int azimuth = -20; azimuth <= 60; azimuth += 10) {
        const double c = fabs(cos(azimuth * M_PI / 180 - atan(0.25)));
        const double highlight = 0.3 * pow(fmax(0, 2 * c * c - 1), 20);
        vxm_image *image = render(
            volume, "ortho size=9x9 elevation=0 azimuth=%d tf=11:#800000:0,12:#800000:1", azimuth);
        assert_near(channel_at(image, 4, 4, GREEN), highlight, 1.5 * ONE_LEVEL);
        assert_near(centre_of(image, RED), 128.0 / 255 * (0.2 + 0.7 * c) + highlight,
                    1.5 * ONE_LEVEL);
    }
    vxm_volume_destroy(volume);
}

static void a_flat_field_gets_ambient_light_alone(void **state) {
    (void)state;
    vxm_volume *cube = make_volume("dims=8x8x8 type=uint8", uniform);
    assert_near(centre_of(render(cube, "size=9x9 azimuth=20 tf=0:white:1,255:white:1"), RED), 0.2,
                ONE_LEVEL);
    vxm_volume_destroy(cube);
}

static void alpha_is_straight_and_backgrounds_show_through(void **state) {
    (void)state;
    vxm_volume *slab = make_volume("dims=2x8x8 type=uint8", uniform);
    const char *flags = FROM_X "size=9x9 shade=none tf=0:#ff8000:0.3,255:#ff8000:0.3";
    vxm_image *image = render(slab, "%s background=transparent", flags);
    assert_near(channel_at(image, 4, 4, ALPHA), 0.51, ONE_LEVEL);
    assert_near(channel_at(image, 4, 4, RED), 1, 0);
    assert_near(centre_of(image, GREEN), 128.0 / 255, 0);
    assert_near(centre_of(render(slab, "%s background=#0000ff", flags), BLUE), 0.49, ONE_LEVEL);
    vxm_volume_destroy(slab);
}

static void the_nearest_filter_shows_whole_voxels(void **state) {
    (void)state;
    vxm_volume *ramp = make_volume("dims=3x4x12 type=uint16", ramp_along_x); /* 13 across corners */
    const char *flags = "ortho azimuth=270 elevation=0 size=52x52 mode=mip tf=90:black,110:white";
    vxm_image *nearest = render(ramp, "%s filter=nearest", flags),
              *linear = render(ramp, "%s", flags);
    for (int x = 20; x < 32; x++) {
        assert_near(channel_at(nearest, x, 26, RED), floor((x - 20) / 4.0) / 2, ONE_LEVEL);
        assert_near(channel_at(linear, x, 26, RED), fmin(fmax((x - 21.5) / 8, 0), 1), ONE_LEVEL);
    }
    vxm_image_destroy(nearest);
    vxm_image_destroy(linear);
    vxm_volume_destroy(ramp);
}

static double half_missing(double x, double y, double z) {
    (void)z;
    return x < 0 ? NAN : y < 0 ? INFINITY : 100;
}

static void nan_is_clear_and_infinity_takes_the_end(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=16x16x16 type=float32", half_missing);
    const char *flags = FROM_X "size=32x32 shade=none tf=0:white:0.1,200:white:0.1";
    vxm_image *image = render(volume, "%s", flags);
    /* Samples between the last NaN and the first number are NaN too. */
    assert_near(channel_at(image, 11, 16, RED), 1 - pow(0.9, 7.5), ONE_LEVEL);
    assert_near(channel_at(image, 20, 16, RED), 1 - pow(0.9, 7.5), ONE_LEVEL);
    vxm_image_destroy(image);
    image = render(volume, FROM_X "size=32x32 mode=average tf=0:black,200:white");
    assert_near(channel_at(image, 20, 16, RED), 0.5, ONE_LEVEL);
    assert_near(channel_at(image, 11, 16, RED), 1, 0);
    vxm_image_destroy(image);
    vxm_volume_destroy(volume);
}

int main(int count, char **words) {
    choose_device(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slab_has_the_same_opacity_at_any_step),
        cmocka_unit_test(a_single_slice_is_one_voxel_thick),
        cmocka_unit_test(a_camera_inside_integrates_from_the_eye),
        cmocka_unit_test(a_sphere_stays_round_under_unequal_spacing),
        cmocka_unit_test(a_lopsided_marker_is_never_mirrored),
        cmocka_unit_test(projections_show_the_highest_lowest_and_mean_value),
        cmocka_unit_test(phong_follows_the_normal_in_the_world),
        cmocka_unit_test(a_flat_field_gets_ambient_light_alone),
        cmocka_unit_test(alpha_is_straight_and_backgrounds_show_through),
        cmocka_unit_test(the_nearest_filter_shows_whole_voxels),
        cmocka_unit_test(nan_is_clear_and_infinity_takes_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
