/* Which bricks are loaded, when a volume is past its budget. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support.h"

enum { SIDE = 96, VOXELS = SIDE * SIDE * SIDE };

/* Dense in the slices below `filled`, and empty above. It stays in its file. */
static vxm_volume *open_block(int filled) {
    char path[] = "streaming-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    for (int i = 0; i < VOXELS; i++)
        fputc(i < filled * SIDE * SIDE ? 100 + i % 7 : 0, file);
    fclose(file);
    vxm_volume *volume = open_volume(path, "dims=96x96x96 type=uint8 memory=400K");
    unlink(path);
    return volume;
}

/* The bytes that each of two frames loads. */
static void count_loads(int filled, const char *flags, double loaded[2]) {
    vxm_volume *volume = open_block(filled);
    vxm_renderer *renderer = make_renderer(volume, "gpu-memory=400K");
    assert_true(vxm_renderer_streams(renderer));
    vxm_scene scene = vxm_default_scene();
    apply_flags("size=48x48 ortho azimuth=0 elevation=90", NULL, &scene, NULL);
    apply_flags(flags, NULL, &scene, NULL);
    vxm_image *images[2] = {0};
    vxm_report report = {0};
    for (int frame = 0; frame < 2; frame++) {
        const uint64_t before = vxm_renderer_bytes_loaded(renderer);
        assert_ok(vxm_render(renderer, &scene, &images[frame], &report), &report);
        loaded[frame] = (double)(vxm_renderer_bytes_loaded(renderer) - before);
    }
    assert_alike(images[0], images[1], INFINITY, flags);
    vxm_renderer_destroy(renderer);
    vxm_volume_destroy(volume);
}

static void only_bricks_that_show_are_loaded_and_some_stay(void **state) {
    (void)state;
    double haze[2], mostly_clear[2], opaque[2];
    count_loads(SIDE, "tf=0:white:0,255:white:0.01", haze);
    count_loads(8, "tf=0:white:0,255:white:0.01", mostly_clear);
    count_loads(SIDE, "tf=0:white:0,100:white:1", opaque);
    assert_true(haze[0] >= VOXELS && haze[1] < haze[0]);
    assert_true(mostly_clear[0] <= haze[0] / 3);
    assert_true(opaque[0] <= haze[0] / 3);
}

int main(int count, char **words) {
    choose_device(count, words);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_bricks_that_show_are_loaded_and_some_stay)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
