/* Reduced copies of volumes, and previews of files. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support.h"

enum { WIDTH = 60, HEIGHT = 48, DEPTH = 36, VOXELS = WIDTH * HEIGHT * DEPTH };

static double ball(double x, double y, double z) {
    return fmax(0, 200 - 0.5 * ((x - 5) * (x - 5) + y * y + z * z));
}

static double ramp(double x, double y, double z) {
    return x + 10 * y + 100 * z;
}

/* Signed and big-endian, so that no voxel is ready to use. */
static vxm_read_options write_ramp(char *path) {
    FILE *file = fdopen(mkstemps(path, 4), "wb");
    assert_non_null(file);
    for (int i = 0; i < VOXELS; i++) {
        const int x = i % WIDTH, y = i / WIDTH % HEIGHT, z = i / WIDTH / HEIGHT;
        const uint16_t bits = (uint16_t)(int)(ramp(x, y, z) - 1000);
        fputc(bits >> 8, file);
        fputc(bits & 0xff, file);
    }
    assert_int_equal(fclose(file), 0);
    vxm_read_options read = vxm_default_read_options();
    apply_flags("dims=60x48x36 type=int16 endian=big", &read, NULL, NULL);
    return read;
}

/* With cells of 3 voxels a side, a ramp's mean and its middle voxel are the same. */
static void assert_is_ramp_by_threes(const vxm_volume *volume) {
    const vxm_volume_info *info = vxm_volume_describe(volume);
    assert_memory_equal(info->dims, ((int[]){20, 16, 12}), sizeof info->dims);
    for (int axis = 0; axis < 3; axis++)
        assert_near(info->spacing[axis], 3, 1e-12);
    for (int i = 0; i < VOXELS / 27; i++) {
        const int x = i % 20, y = i / 20 % 16, z = i / 20 / 16;
        assert_near(vxm_volume_value(volume, x, y, z), ramp(3 * x + 1, 3 * y + 1, 3 * z + 1) - 1000,
                    1e-6);
    }
}

static void a_preview_samples_the_middle_of_each_cell(void **state) {
    (void)state;
    char path[] = "/tmp/voxmarch-preview-XXXXXX.raw";
    const vxm_read_options read = write_ramp(path);
    vxm_report report = {0};
    vxm_volume *preview;
    int dims[3];
    assert_ok(vxm_volume_open_preview(path, &read, VOXELS / 27, &preview, dims, &report), &report);
    assert_memory_equal(dims, read.dims, sizeof dims);
    assert_is_ramp_by_threes(preview);
    assert_int_equal(vxm_check_output(path, preview, NULL), VXM_ERROR_FILE);
    vxm_volume_destroy(preview);
    unlink(path);
}

static void a_volume_on_disk_is_reduced_to_means(void **state) {
    (void)state;
    char path[] = "/tmp/voxmarch-preview-XXXXXX.raw";
    vxm_read_options read = write_ramp(path);
    read.map = true;
    read.memory = VOXELS;
    vxm_report report = {0};
    vxm_volume *volume, *reduced;
    assert_ok(vxm_volume_open(path, &read, &volume, &report), &report);
    assert_ok(vxm_volume_reduce(volume, VOXELS / 27, &reduced, &report), &report);
    assert_true(vxm_volume_is_paged(volume) && !vxm_volume_is_paged(reduced));
    assert_is_ramp_by_threes(reduced);
    vxm_volume_destroy(reduced);
    vxm_volume_destroy(volume);
    unlink(path);
}

static void a_mean_leaves_out_what_is_not_a_number(void **state) {
    (void)state;
    const float voxels[] = {1, 4, NAN, 8, NAN, NAN};
    vxm_read_options read = vxm_default_read_options();
    apply_flags("dims=6x1x1 type=float32", &read, NULL, NULL);
    vxm_report report = {0};
    vxm_volume *volume, *reduced;
    assert_ok(vxm_volume_from_memory(voxels, sizeof voxels, &read, &volume, &report), &report);
    assert_int_equal(vxm_volume_reduce(volume, 0, &reduced, NULL), VXM_ERROR_ARGUMENT);
    assert_ok(vxm_volume_reduce(volume, 3, &reduced, &report), &report);
    assert_near(vxm_volume_value(reduced, 0, 0, 0), 2.5, 1e-3);
    assert_near(vxm_volume_value(reduced, 1, 0, 0), 8, 1e-3);
    assert_true(isnan(vxm_volume_value(reduced, 2, 0, 0)));
    vxm_volume_destroy(reduced);
    vxm_volume_destroy(volume);
}

static void a_scene_looks_the_same_on_a_reduced_copy(void **state) {
    (void)state;
    vxm_volume *volume = make_volume("dims=61x47x37 spacing=0.9,1,1.3 type=uint8", ball), *reduced;
    vxm_scene scene = vxm_default_scene();
    apply_flags("size=64x64 tf=0:#ff0000:0,200:#ffffff:0.05 range=0,200 shade=none", NULL, &scene,
                NULL);
    vxm_report report = {0};
    assert_ok(vxm_scene_resolve(&scene, volume, &report), &report);
    assert_ok(vxm_volume_reduce(volume, 14000, &reduced, &report), &report);
    assert_alike(render_scene(volume, &scene, ""), render_scene(reduced, &scene, ""), 36,
                 "reduced");
    vxm_volume_destroy(reduced);
    vxm_volume_destroy(volume);
}

static void what_cannot_be_mapped_has_no_preview(void **state) {
    (void)state;
    char path[] = "/tmp/voxmarch-preview-XXXXXX.nrrd";
    FILE *file = fdopen(mkstemps(path, 5), "w");
    assert_non_null(file);
    fputs("NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 1 1\nencoding: ascii\n\n1 2\n", file);
    assert_int_equal(fclose(file), 0);
    vxm_volume *preview;
    int dims[3];
    assert_int_equal(vxm_volume_open_preview(path, NULL, 8, &preview, dims, NULL),
                     VXM_ERROR_UNAVAILABLE);
    unlink(path);
    assert_int_equal(vxm_volume_open_preview(path, NULL, 8, &preview, dims, NULL), VXM_ERROR_FILE);
    assert_null(preview);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_preview_samples_the_middle_of_each_cell),
        cmocka_unit_test(a_volume_on_disk_is_reduced_to_means),
        cmocka_unit_test(a_mean_leaves_out_what_is_not_a_number),
        cmocka_unit_test(a_scene_looks_the_same_on_a_reduced_copy),
        cmocka_unit_test(what_cannot_be_mapped_has_no_preview),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
