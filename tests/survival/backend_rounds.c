/* A thousand rounds of loading, rendering and switching backend leave memory where it was. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include "faults.h"

enum { ROUNDS = 1000, WARM_UP = 60, KIB = 1 << 10, MIB = 1 << 20 };

static const char VOLUME_FILE[] = "lumps.raw";

/* Their counts share no factor, so that the warm-up meets every pair. */
static const char *const SCENES[] = {"axes color-bar", "mode=mip size=31x17", "mode=iso shade=soft",
                                     "mode=path samples=1", "filter=cubic supersample=2 size=8x8"};
static const char *const READINGS[] = {"", "endian=big", "type=int16"};

static void render_on(const vxm_volume *volume, const char *flags, const vxm_scene *scene,
                      vxm_image **image) {
    vxm_renderer *renderer = make_renderer(volume, flags);
    vxm_report report = {0};
    assert_ok(vxm_render(renderer, scene, image, &report), &report);
    vxm_renderer_destroy(renderer);
}

static void run_round(int round) {
    vxm_read_options read = vxm_default_read_options();
    read.map = round % 2;
    vxm_scene scene = vxm_default_scene();
    apply_flags(LUMPS_FILE_FLAGS " size=16x12 step=1", &read, &scene, NULL);
    apply_flags(READINGS[round % 3], &read, NULL, NULL);
    apply_flags(SCENES[round % 5], NULL, &scene, NULL);
    vxm_volume *volume;
    vxm_image *image = NULL;
    vxm_report report = {0};
    assert_ok(vxm_volume_open(VOLUME_FILE, &read, &volume, &report), &report);
    assert_ok(vxm_scene_resolve(&scene, volume, &report), &report);
    const bool streams = round % 5 == 1 && round % 4 == 0;
    render_on(volume, streams ? "threads=2 gpu-memory=130K" : "threads=2", &scene, &image);
    render_on(volume, "backend=cpu simd=scalar threads=3", &scene, &image);
    vxm_image_destroy(image);
    vxm_volume_destroy(volume);
}

typedef struct {
    double heap, resident, mapped, gpu; /* bytes */
} usage;

static usage measure(void) {
    FILE *file = fopen("/proc/self/statm", "r");
    char line[128] = "", *rest;
    assert_true(file && fgets(line, sizeof line, file));
    fclose(file);
    const struct mallinfo2 heap = mallinfo2();
    usage now = {.heap = (double)(heap.uordblks + heap.hblkhd)};
    now.mapped = strtod(line, &rest) * getpagesize();
    now.resident = strtod(rest, NULL) * getpagesize();
#ifdef HAS_CUDA
    size_t spare, total;
    if (renderer_options("").backend == VXM_BACKEND_GPU) {
        assert_int_equal(cudaMemGetInfo(&spare, &total), cudaSuccess);
        now.gpu = (double)(total - spare);
    }
#endif
    return now;
}

/* The ledger sees all that the library itself takes; the totals also see what it makes others take.
 */
static void memory_stays_flat(void **state) {
    (void)state;
    usage warm = {0};
    for (int round = 0; round < ROUNDS; round++) {
        run_round(round);
        assert_int_equal(held_count(), 0);
        if (round == WARM_UP)
            warm = measure();
    }
    const usage end = measure();
    print_message("growth in KiB: heap %.0f, resident %.0f, mapped %.0f, GPU %.0f\n",
                  (end.heap - warm.heap) / KIB, (end.resident - warm.resident) / KIB,
                  (end.mapped - warm.mapped) / KIB, (end.gpu - warm.gpu) / KIB);
#ifndef VOXMARCH_SANITIZED /* which keeps what is freed, and has its own check for leaks */
    assert_true(end.heap - warm.heap < 32 * KIB);
    assert_true(end.resident - warm.resident < 2 * MIB);
    assert_true(end.mapped - warm.mapped < 256 * MIB); /* malloc may start an arena for a thread */
#endif
    assert_true(end.gpu - warm.gpu < MIB);
}

int main(int count, char **words) {
    choose_device(count, words);
    enter_scratch_folder();
    write_lumps(VOLUME_FILE);
    const struct CMUnitTest tests[] = {cmocka_unit_test(memory_stays_flat)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
