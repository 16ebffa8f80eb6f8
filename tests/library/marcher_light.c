/* Soft light and path tracing. */
#include "support.h"

static double uniform(double x, double y, double z) {
    (void)x, (void)y, (void)z;
    return 100;
}

static double mean_of(const vxm_image *image, int left, int top, int side, int channel) {
    double sum = 0;
    for (int pixel = 0; pixel < side * side; pixel++)
        sum += channel_at(image, left + pixel % side, top + pixel / side, channel);
    return sum / side / side;
}

/* The tone mapping that docs/image-model.md gives. */
static double displayed(double light) {
    return pow(1 - exp2(-2 * light), 1 / 2.2);
}

/* A floor at z = -8, and a ball of radius 4 whose centre is 12 above it. Positive inside. */
static double ball_over_floor(double x, double y, double z) {
    return fmax(-8 - z, 4 - sqrt(x * x + y * y + (z - 4) * (z - 4)));
}

#define SOLID "tf=-0.25:white:0,0.25:white:1 "

static void a_white_furnace_shows_only_its_sky(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=24x24x24 type=float32", ball_over_floor);
    const char *const media[] = {"tf=-4:white:0,2:white:0.3", "tf=-99:white:0.1,99:white:0.1",
                                 SOLID};
    for (int i = 0; i < 3; i++) {
        vxm_image *image =
            render(volume,
                   "size=16x16 azimuth=30 elevation=50 zoom=2 mode=path samples=16 "
                   "bounces=1000 key-light=0 sky-light=0.3 background=transparent %s",
                   media[i]);
        double error = 0, count = 0;
        for (int pixel = 0; pixel < 256; pixel++) {
            const double alpha = channel_at(image, pixel % 16, pixel / 16, ALPHA);
            error += alpha * fabs(channel_at(image, pixel % 16, pixel / 16, GREEN) -
                                  displayed(pow(0.3, 2.2)));
            count += alpha;
        }
        assert_true(count > 100);
        assert_near(error / count, 0, 1.0 / 255);
        vxm_image_destroy(image);
    }
    vxm_volume_destroy(volume);
}

static void paths_cross_a_slab_as_often_as_beers_law_says(void **state) {
    (void)state;
    vxm_volume *slab = make_volume("dims=11x16x16 type=uint8", uniform);
    const double steps[] = {0.5, 4};
    for (int i = 0; i < 2; i++) {
        vxm_image *image = render(slab,
                                  "size=8x8 ortho azimuth=0 elevation=0 zoom=4 mode=path step=%g "
                                  "background=white tf=0:black:0.1,255:black:0.1",
                                  steps[i]);
        assert_near(mean_of(image, 0, 0, 8, RED), pow(0.9, 11), 0.005);
        vxm_image_destroy(image);
    }
    vxm_volume_destroy(slab);
}

static void a_seed_repeats_exactly_and_another_does_not(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=24x24x24 type=float32", ball_over_floor);
    const char *flags = "size=37x29 mode=path samples=4 " SOLID;
    vxm_image *first = render(volume, "%s", flags), *other = render(volume, "%s seed=1", flags);
    assert_true(psnr(first, other) < 45);
    vxm_image_destroy(other);
    if (renderer_options("").backend == VXM_BACKEND_GPU)
        assert_alike(render(volume, "%s ray-cache=off", flags), render(volume, "%s", flags), 45,
                     "uncached");
    assert_alike(first, render(volume, "%s threads=3", flags), INFINITY, "repeated");
    vxm_volume_destroy(volume);
}

static void a_shadow_falls_where_geometry_says(void **state) {
    (void)state;
    vxm_volume *volume =
        make_volume("dims=48x48x24 type=float32", ball_over_floor); /* 72 across corners */
    const char *const styles[] = {"shade=soft", "shade=soft sampling=point",
                                  "shade=soft mode=iso iso=0", "mode=path bounces=1 samples=8"};
    for (int i = 0; i < 4; i++) {
        /* Seen from above, lit from 45 degrees to the right: the shadow is 12 to the left. */
        vxm_image *image = render(volume,
                                  "size=72x72 ortho azimuth=0 elevation=90 key-azimuth=45 "
                                  "key-elevation=0 sky-light=0 specular=0 " SOLID "%s",
                                  styles[i]);
        const double lit = i < 3 ? 0.7 * sqrt(0.5) : displayed(sqrt(0.5));
        assert_near(mean_of(image, 36 - 12 - 2, 34, 4, RED), 0, 0.02);
        assert_near(mean_of(image, 36 + 12 - 2, 34, 4, RED), lit, 0.06);
        assert_near(mean_of(image, 36 - 12 - 2, 24, 4, RED), lit, 0.06);
        assert_near(mean_of(image, 36 - 22, 35, 2, RED), lit, 0.08);
        vxm_image_destroy(image);
    }
    vxm_volume_destroy(volume);
}

static double floor_and_wall(double x, double y, double z) {
    (void)x;
    return fmax(-8 - z, y - 10);
}

static void a_corner_sees_less_of_the_sky(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=48x48x24 type=float32", floor_and_wall);
    vxm_image *image =
        render(volume, "size=72x72 ortho azimuth=0 elevation=90 shade=soft key-light=0 " SOLID);
    assert_near(channel_at(image, 20, 36, RED), channel_at(image, 30, 36, RED), 0);
    assert_true(channel_at(image, 44, 36, RED) < 0.85 * channel_at(image, 30, 36, RED));
    vxm_image_destroy(image);
    vxm_volume_destroy(volume);
}

int main(int count, char **words) {
    choose_device(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_white_furnace_shows_only_its_sky),
        cmocka_unit_test(paths_cross_a_slab_as_often_as_beers_law_says),
        cmocka_unit_test(a_seed_repeats_exactly_and_another_does_not),
        cmocka_unit_test(a_shadow_falls_where_geometry_says),
        cmocka_unit_test(a_corner_sees_less_of_the_sky),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
