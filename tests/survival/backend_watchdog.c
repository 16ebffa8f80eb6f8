/* On a GPU that drives a display, launches stay short and the picture stays the same. */
#include <stdio.h>
#include <string.h>

#include "backend_display.h"
#include "faults.h"

#ifdef HAS_CUDA

#define FOG "tf=relative,0:#2040ff:0.0002,1:white:0.002 zoom=2 "

static const double WATCHDOG_SECONDS = 2; /* the shortest that systems use */

static vxm_image *render_watched(const vxm_volume *volume, bool display, const char *flags,
                                 launch_record *launches) {
    *launches = (launch_record){0};
    pretend_display(display, launches);
    vxm_image *image = render(volume, FOG "%s", flags);
    pretend_display(false, NULL);
    return image;
}

static void compare(const vxm_volume *volume, const char *flags) {
    launch_record whole, parted;
    assert_alike(render_watched(volume, false, flags, &whole),
                 render_watched(volume, true, flags, &parted), INFINITY, flags);
    print_message("%d launches of up to %.3f s, or %d of up to %.3f s: %s\n", whole.count,
                  whole.longest, parted.count, parted.longest, flags);
    assert_true(parted.count > whole.count);
    assert_true(parted.longest < WATCHDOG_SECONDS / 4);
}

static void heavy_pictures_come_in_short_launches(void **state) {
    (void)state;
    const char *const pictures[] = {
        "size=2001x1503 step=0.05 filter=cubic",
        "size=9000x30 step=0.01 filter=cubic supersample=2",
        "size=3000x2000 step=0.02",
        "size=3000x2000 step=0.02 mode=average",
        "size=3000x2000 step=0.02 mode=mip plain",
        "size=1500x1000 step=0.05 shade=soft",
        "size=1500x1000 step=0.02 mode=path samples=2 tf=relative,0:white:0.05,1:white:0.2",
        "size=2000x1500 step=0.02 gpu-memory=1M",
    };
    vxm_volume *volume = make_scaled_volume("dims=100x90x80 type=uint16", lumps, 4000, 0);
    for (size_t i = 0; i < sizeof pictures / sizeof *pictures; i++)
        compare(volume, pictures[i]);
    vxm_volume_destroy(volume);
}

static void the_longest_rays_allowed_end_in_time(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=2000x24x24 type=float32", lumps);
#define ALONG "size=256x256 ortho azimuth=0 elevation=0 zoom=70 "
    compare(volume, ALONG "step=0.01");
    compare(volume, ALONG "step=0.06 filter=cubic");
    vxm_volume_destroy(volume);
}

/* The picture is one square, so any further launch is of the stretch or of the cells. */
static void a_large_volume_is_prepared_in_short_launches(void **state) {
    (void)state;
    FILE *file = fopen("large.raw", "w");
    assert_non_null(file);
    for (long slice = 0; slice < 1300; slice += 50) {
        fseek(file, (slice * 2048 + slice) * 4096, SEEK_SET);
        for (int i = 0; i < 1 << 20; i++)
            fputc(9, file);
    }
    fseek(file, 1300L * 2048 * 4096 - 1, SEEK_SET);
    fputc(0, file);
    fclose(file);
    vxm_volume *volume = open_volume("large.raw", "dims=2048x2048x1300 type=uint16");
    compare(volume, "size=16x16 mode=mip range=0,2313 azimuth=10 elevation=80");
    vxm_volume_destroy(volume);
    remove("large.raw");
}

static void a_ray_that_cannot_end_in_time_is_left_to_the_cpu(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=2000x24x24 type=float32", lumps);
    vxm_scene scene = vxm_default_scene();
    apply_flags(FOG ALONG "size=4x4 step=0.01 filter=cubic", NULL, &scene, NULL);
    pretend_display(true, NULL);
    vxm_renderer *gpu = make_renderer(volume, ""), *either = make_renderer(volume, "backend=auto");
    pretend_display(false, NULL);
    vxm_image *image = NULL;
    vxm_report report = {0};
    assert_int_equal(vxm_render(gpu, &scene, &image, &report), VXM_ERROR_UNAVAILABLE);
    assert_non_null(strstr(report.message, "watchdog"));
    assert_ok(vxm_render(either, &scene, &image, &report), &report);
    assert_int_equal(vxm_renderer_backend(either), VXM_BACKEND_CPU);
    assert_alike(image, render_scene(volume, &scene, "backend=cpu"), INFINITY, "on the CPU");
    vxm_renderer_destroy(gpu);
    vxm_renderer_destroy(either);
    vxm_volume_destroy(volume);
}

#endif

int main(int count, char **words) {
    choose_device(count, words);
#ifdef HAS_CUDA
    if (renderer_options("").backend == VXM_BACKEND_GPU) {
        enter_scratch_folder();
        const struct CMUnitTest tests[] = {
            cmocka_unit_test(heavy_pictures_come_in_short_launches),
            cmocka_unit_test(the_longest_rays_allowed_end_in_time),
            cmocka_unit_test(a_large_volume_is_prepared_in_short_launches),
            cmocka_unit_test(a_ray_that_cannot_end_in_time_is_left_to_the_cpu),
        };
        return cmocka_run_group_tests(tests, NULL, NULL);
    }
#endif
    puts("skipped: only a GPU has a watchdog");
    return SKIPPED;
}
