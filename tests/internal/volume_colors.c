/* Colour volumes: the key, and the premultiplied colours beside it. */
#include <stdio.h>
#include <string.h>

#include "support.h"
#include "volume/volume.h"

enum { SIDE = 12, VOXELS = SIDE * SIDE * SIDE };

static const char FILE_NAME[] = "colors.nrrd";

typedef enum { NO_ALPHA, OPAQUE, FADING } alpha_kind;

static int straight(int x, int y, int z, int component, alpha_kind alpha) {
    if (component == ALPHA)
        return alpha == FADING ? 255 - 20 * z : 255;
    return x == 0 ? 0 : (const int[]){23 * x + 2, 20 * y, 10 * z}[component];
}

static void write_colors(const char *type, double scale, alpha_kind alpha, bool as_text) {
    const int components = alpha == NO_ALPHA ? 3 : 4;
    FILE *file = fopen(FILE_NAME, "w");
    assert_non_null(file);
    fprintf(file,
            "NRRD0004\ntype: %s\ndimension: 4\nsizes: %d 12 12 12\nkinds: %s domain domain "
            "domain\nencoding: %s\n\n",
            type, components, components == 3 ? "RGB-color" : "RGBA-color",
            as_text ? "ascii" : "raw");
    for (int i = 0; i < VOXELS * components; i++) {
        const int voxel = i / components;
        const int value =
            straight(voxel % SIDE, voxel / SIDE % SIDE, voxel / SIDE / SIDE, i % components, alpha);
        if (as_text)
            fprintf(file, "%.9g\n", value * scale);
        else
            fputc(value, file);
    }
    assert_int_equal(fclose(file), 0);
}

static vxm_read_options automatic(const char *flags) {
    vxm_read_options options = read_options(flags);
    options.content = VXM_CONTENT_AUTO;
    return options;
}

static vxm_volume *open_colors(const char *flags) {
    const vxm_read_options options = automatic(flags);
    vxm_volume *volume;
    vxm_report report = {0};
    assert_ok(vxm_volume_open(FILE_NAME, &options, &volume, &report), &report);
    return volume;
}

/* Each voxel is the middle one of `stride` along each axis of the file. It destroys the volume. */
static void assert_colors(vxm_volume *volume, alpha_kind kind, int stride) {
    assert_true(volume->info.content == VXM_CONTENT_COLOR && volume->level_type == VXM_UINT8);
    const int side = SIDE / stride;
    assert_true(volume->info.dims[0] == side && volume->colors->info.dims[2] == side);
    uint8_t keys[VOXELS], colors[VOXELS][4];
    assert_int_equal(box_read(volume, volume->part, keys, 0, NULL), VXM_OK);
    assert_int_equal(box_read(volume->colors, volume->part, colors, 0, NULL), VXM_OK);
    for (int i = 0; i < side * side * side; i++) {
        double rgba[4];
        for (int c = 0; c < 4; c++)
            rgba[c] =
                straight(i % side * stride + stride / 2, i / side % side * stride + stride / 2,
                         i / side / side * stride + stride / 2, c, kind);
        const double alpha = kind == FADING ? rgba[ALPHA] : rgba[RED] > 0 ? 255 : 0;
        const double luminance = 0.299 * rgba[RED] + 0.587 * rgba[GREEN] + 0.114 * rgba[BLUE];
        assert_near(keys[i], kind == FADING ? alpha : luminance, 1);
        for (int c = 0; c < 4; c++)
            assert_near(colors[i][c], c == ALPHA ? alpha : rgba[c] * alpha / 255, 0.5);
    }
    assert_int_equal(vxm_check_output(FILE_NAME, volume, NULL), VXM_ERROR_FILE);
    vxm_volume_destroy(volume);
}

static void the_key_is_alpha_where_that_varies(void **state) {
    (void)state;
    for (alpha_kind alpha = NO_ALPHA; alpha <= FADING; alpha++) {
        write_colors("uint8", 1, alpha, false);
        assert_colors(open_colors(""), alpha, 1);
    }
}

static void wider_types_are_scaled_to_their_highest(void **state) {
    (void)state;
    write_colors("uint16", 16, FADING, true);
    assert_colors(open_colors(""), FADING, 1);
    write_colors("int16", 3, NO_ALPHA, true);
    assert_colors(open_colors(""), NO_ALPHA, 1);
    write_colors("float", 1 / 255.0, FADING, true);
    assert_colors(open_colors(""), FADING, 1);
}

static void they_are_paged_reduced_and_previewed(void **state) {
    (void)state;
    for (int as_text = 1; as_text >= 0; as_text--) {
        write_colors("uint8", 1, FADING, as_text);
        vxm_volume *volume = open_colors("memory=8K"), *reduced;
        assert_true(vxm_volume_is_paged(volume) && vxm_volume_is_paged(volume->colors));
        assert_true(volume->memory == 8192);
        assert_int_equal(vxm_volume_reduce(volume, VOXELS / 27, &reduced, NULL), VXM_OK);
        assert_colors(volume, FADING, 1);
        assert_colors(reduced, FADING, 3);
    }
    const vxm_read_options options = automatic("");
    vxm_volume *preview;
    assert_int_equal(
        vxm_volume_open_preview(FILE_NAME, &options, VOXELS / 27, &preview, (int[3]){0}, NULL),
        VXM_OK);
    assert_false(vxm_volume_is_paged(preview) || vxm_volume_is_paged(preview->colors));
    assert_near(preview->unit, 1, 0);
    assert_colors(preview, FADING, 3);
}

static void a_scalar_is_still_one_channel(void **state) {
    (void)state;
    write_colors("uint8", 1, NO_ALPHA, false);
    vxm_volume *volume = open_volume(FILE_NAME, "channel=1");
    assert_true(volume->info.content == VXM_CONTENT_SCALAR && !volume->colors);
    assert_near(vxm_volume_value(volume, 3, 4, 5), 80, 0);
    vxm_volume_destroy(volume);
    volume = open_colors("order=tyxz");
    assert_true(!volume->colors && volume->info.dims[2] == 3);
    vxm_volume_destroy(volume);

    vxm_read_options options = read_options("order=tyxz");
    options.content = VXM_CONTENT_COLOR;
    vxm_report report = {0};
    assert_int_equal(vxm_volume_open(FILE_NAME, &options, &volume, &report), VXM_ERROR_FORMAT);
    assert_non_null(strstr(report.message, "3 or 4 channels"));
}

int main(void) {
    enter_scratch_folder();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_key_is_alpha_where_that_varies),
        cmocka_unit_test(wider_types_are_scaled_to_their_highest),
        cmocka_unit_test(they_are_paged_reduced_and_previewed),
        cmocka_unit_test(a_scalar_is_still_one_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
