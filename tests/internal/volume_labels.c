/* Label maps: exact ids behind dense levels, and telling a map from other data. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"
#include "volume/volume.h"

enum { SIDE = 48, VOXELS = SIDE * SIDE * SIDE };

static const char FILE_NAME[] = "map.npy";

typedef double voxel_rule(int x, int y, int z);

static vxm_status make(voxel_rule *rule, int side, vxm_type type, vxm_content content,
                       vxm_volume **volume, vxm_report *report) {
    const size_t count = (size_t)side * side * side, size = vxm_type_size(type);
    uint8_t *voxels = calloc(count, size);
    assert_non_null(voxels);
    for (int i = 0; i < (int)count; i++)
        voxels_from_doubles(&(double){rule(i % side, i / side % side, i / side / side)}, 1, type,
                            voxels + i * size);
    vxm_read_options options = vxm_default_read_options();
    options.dims[0] = options.dims[1] = options.dims[2] = side;
    options.type = type;
    options.content = content;
    const vxm_status status =
        vxm_volume_from_memory(voxels, count * size, &options, volume, report);
    free(voxels);
    return status;
}

static vxm_volume *make_labels(voxel_rule *rule, int side, vxm_type type) {
    vxm_volume *volume;
    vxm_report report = {0};
    assert_ok(make(rule, side, type, VXM_CONTENT_LABELS, &volume, &report), &report);
    assert_int_equal(volume->info.content, VXM_CONTENT_LABELS);
    return volume;
}

/* Each voxel of the volume is the middle one of `stride` along each axis of the rule. */
static void assert_follows(const vxm_volume *volume, voxel_rule *rule, int stride) {
    const int side = volume->info.dims[0];
    for (int i = 0; i < side * side * side; i += 7) {
        const int x = i % side, y = i / side % side, z = i / side / side, middle = stride / 2;
        assert_near(vxm_volume_value(volume, x, y, z),
                    rule(stride * x + middle, stride * y + middle, stride * z + middle), 0);
    }
}

static const double AWKWARD_IDS[] = {0, 16777217, -5, 16777216, 2147483647, 1, -2147483648.0, 100};

static double awkward(int x, int y, int z) {
    return AWKWARD_IDS[(x / 7 + 3 * (y / 11) + 5 * (z / 13)) % 8];
}

static double octants(int x, int y, int z) {
    return 1 + (x > 20) + 2 * (y > 25) + 4 * (z > 30);
}

static double cells(int x, int y, int z) {
    const int cell = x / 2 + 60 * (y / 2) + 3600 * (z / 2);
    return 3 * cell;
}

static double radius_at(int x, int y, int z) {
    return hypot(hypot(x - 23.5, y - 23.5), z - 23.5);
}

static double smooth(int x, int y, int z) {
    return 200 * exp(-radius_at(x, y, z) / 12);
}

static void ids_stay_exact(void **state) {
    (void)state;
    for (int wide = 0; wide < 2; wide++) {
        vxm_volume *volume = make_labels(awkward, SIDE, wide ? VXM_FLOAT64 : VXM_INT32);
        const int64_t rising[] = {0, INT32_MIN, -5, 1, 100, 16777216, 16777217, INT32_MAX};
        assert_int_equal(volume->labels->count, 8);
        assert_memory_equal(volume->labels->ids, rising, sizeof rising);
        assert_true(volume->level_type == VXM_UINT8 && volume->levels.size == VOXELS);
        assert_true(volume->info.min == INT32_MIN && volume->info.max == INT32_MAX);
        assert_int_equal(volume_label_index(volume, 16777217), 6);
        assert_int_equal(volume_label_index(volume, 2), 0);
        assert_follows(volume, awkward, 1);
        vxm_volume_destroy(volume);
    }
}

static void every_type_holds_labels(void **state) {
    (void)state;
    for (vxm_type type = VXM_UINT8; type <= VXM_FLOAT64; type++) {
        vxm_volume *volume = make_labels(octants, SIDE, type);
        assert_true(volume->labels->count == 9 && volume->info.min == 1 && volume->info.max == 8);
        assert_near(volume->info.mean, 1 + (27 + 2 * 22 + 4 * 17) / 48.0, 1e-12);
        assert_follows(volume, octants, 1);
        uint64_t counts[8];
        assert_int_equal(vxm_volume_histogram(volume, (double[]){0.5, 8.5}, 8, counts, NULL),
                         VXM_OK);
        assert_int_equal(counts[0], 21 * 26 * 31);
        vxm_volume_destroy(volume);
    }
}

static void levels_widen_with_the_count(void **state) {
    (void)state;
    const struct {
        int side;
        size_t count;
        vxm_type type;
    } maps[] = {{12, 216, VXM_UINT8}, {14, 343, VXM_UINT16}, {120, 216000, VXM_FLOAT32}};
    for (int i = 0; i < 3; i++) {
        vxm_volume *volume = make_labels(cells, maps[i].side, VXM_UINT32);
        assert_true(volume->labels->count == maps[i].count && volume->level_type == maps[i].type);
        assert_follows(volume, cells, 1);
        vxm_volume_destroy(volume);
    }
}

static void fractions_are_no_labels(void **state) {
    (void)state;
    vxm_volume *volume;
    vxm_report report = {0};
    assert_int_equal(make(smooth, SIDE, VXM_FLOAT32, VXM_CONTENT_LABELS, &volume, &report),
                     VXM_ERROR_FORMAT);
    assert_true(!volume && strstr(report.message, "whole numbers"));
}

/* With `base` added, as 64-bit integers; or, if that is 0, as 32-bit ones. */
static void write_npy(voxel_rule *rule, int64_t base) {
    FILE *file = fopen(FILE_NAME, "wb");
    assert_non_null(file);
    fwrite("\x93NUMPY\1\0\x76\0", 1, 10, file);
    fprintf(file, "%-117s\n",
            base ? "{'descr': '<i8', 'fortran_order': False, 'shape': (48, 48, 48)}"
                 : "{'descr': '<i4', 'fortran_order': False, 'shape': (48, 48, 48)}");
    for (int i = 0; i < VOXELS; i++) {
        const uint64_t id =
            (uint64_t)(base + (int64_t)rule(i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE));
        for (int byte = 0; byte < (base ? 8 : 4); byte++)
            fputc((int)(id >> 8 * byte & 255), file);
    }
    assert_int_equal(fclose(file), 0);
}

static vxm_volume *open_as(vxm_content content, const char *flags) {
    vxm_read_options options = read_options(flags);
    options.content = content;
    vxm_volume *volume;
    vxm_report report = {0};
    assert_ok(vxm_volume_open(FILE_NAME, &options, &volume, &report), &report);
    return volume;
}

static double scattered_octants(int x, int y, int z) {
    return 1000 * octants(x, y, z) + (z > 30);
}

static void ids_of_64_bits_stay_apart(void **state) {
    (void)state;
    const int64_t base = 720575940621039144; /* where doubles are 128 apart */
    for (int automatic = 0; automatic < 2; automatic++) {
        voxel_rule *rule = automatic ? scattered_octants : octants;
        write_npy(rule, base);
        vxm_volume *volume = open_as(automatic ? VXM_CONTENT_AUTO : VXM_CONTENT_LABELS, "");
        assert_int_equal(volume->info.content, VXM_CONTENT_LABELS);
        assert_int_equal(volume->labels->count, 9);
        assert_true(volume->labels->ids[8] == base + (int64_t)rule(47, 47, 47));
        vxm_volume_destroy(volume);
    }
}

static void paged_reduced_and_previewed_maps_keep_their_ids(void **state) {
    (void)state;
    write_npy(awkward, 0);
    vxm_volume *volume = open_as(VXM_CONTENT_AUTO, "memory=10K"), *smaller;
    assert_true(vxm_volume_is_paged(volume) && volume->labels);
    assert_follows(volume, awkward, 1);
    static uint8_t levels[VOXELS];
    assert_int_equal(box_read(volume, volume->part, levels, 0, NULL), VXM_OK);
    assert_int_equal(levels[7], volume_label_index(volume, awkward(7, 0, 0)));

    assert_int_equal(vxm_volume_reduce(volume, VOXELS / 27, &smaller, NULL), VXM_OK);
    assert_ptr_equal(smaller->labels, volume->labels);
    vxm_volume_destroy(volume);
    assert_follows(smaller, awkward, 3);
    vxm_volume_destroy(smaller);

    vxm_read_options options = vxm_default_read_options();
    options.content = VXM_CONTENT_AUTO;
    assert_int_equal(
        vxm_volume_open_preview(FILE_NAME, &options, VOXELS / 27, &smaller, (int[3]){0}, NULL),
        VXM_OK);
    assert_int_equal(smaller->info.content, VXM_CONTENT_LABELS);
    assert_follows(smaller, awkward, 3);
    vxm_volume_destroy(smaller);
}

/* ---- Recognition ----------------------------------------------------------------------------- */

static double noise_at(int x, int y, int z) {
    uint64_t bits = ((uint64_t)(x + 64 * y + 4096 * z) + 1) * 0x9e3779b97f4a7c15;
    return (double)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 40) / 0x1p24;
}

static double mask(int x, int y, int z) {
    return radius_at(x, y, z) < 15;
}

static double white_mask(int x, int y, int z) {
    return 255 * mask(x, y, z);
}

static double nested(int x, int y, int z) {
    return mask(x, y, z) + (radius_at(x, y, z) < 8);
}

static double touching(int x, int y, int z) {
    return mask(x, y, z) * (x < 24 ? 1 : 100);
}

static double instances(int x, int y, int z) {
    const int cell = x / 6 + 8 * (y / 6) + 64 * (z / 6);
    return x % 6 > 0 && y % 6 > 0 && z % 6 > 0 ? cell + 1 : 0;
}

static double phantom(int x, int y, int z) {
    return radius_at(x, y, z) > 22   ? 0
           : radius_at(x, y, z) > 18 ? 255
           : x < 20                  ? 51
           : y < 20                  ? 76
                                     : 25;
}

static double block(int x, int y, int z) {
    return 180 * mask(x, y, z);
}

static double thresholded(int x, int y, int z) {
    return smooth(x, y, z) > 60 ? round(smooth(x, y, z)) : 0;
}

static double terraces(int x, int y, int z) {
    return floor(fmax(0, 24 - radius_at(x, y, z)) / 4);
}

static double padded_scan(int x, int y, int z) {
    return hypot(x - 23.5, y - 23.5) > 23 ? -3024
           : mask(x, y, z) > 0            ? round(40 * noise_at(x, y, z))
                                          : -1000;
}

static double enlarged_scan(int x, int y, int z) {
    return round(smooth(x / 4 * 4, y / 4 * 4, z / 4 * 4) + 10 * noise_at(x / 4, y / 4, z / 4));
}

static double photon_counts(int x, int y, int z) {
    return floor(3 * noise_at(x, y, z));
}

static double one_fraction(int x, int y, int z) {
    return x == 1 && y == 1 && z == 1 ? 0.5 : mask(x, y, z);
}

static void maps_are_told_from_other_data(void **state) {
    (void)state;
    voxel_rule *const rules[] = {mask,          white_mask,    nested,   touching,
                                 octants,       instances,     awkward,  phantom,
                                 block,         thresholded,   terraces, padded_scan,
                                 enlarged_scan, photon_counts, smooth,   one_fraction};
    enum { MAPS = 7 };
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) {
        vxm_volume *volume;
        assert_int_equal(make(rules[i], SIDE, VXM_FLOAT64, VXM_CONTENT_AUTO, &volume, NULL),
                         VXM_OK);
        if (volume->info.content != (i < MAPS ? VXM_CONTENT_LABELS : VXM_CONTENT_SCALAR))
            fail_msg("rule %zu was misjudged", i);
        assert_near(vxm_volume_value(volume, 20, 21, 22), rules[i](20, 21, 22), 1e-3);
        vxm_volume_destroy(volume);
    }
}

int main(void) {
    enter_scratch_folder();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_stay_exact),
        cmocka_unit_test(every_type_holds_labels),
        cmocka_unit_test(levels_widen_with_the_count),
        cmocka_unit_test(fractions_are_no_labels),
        cmocka_unit_test(ids_of_64_bits_stay_apart),
        cmocka_unit_test(paged_reduced_and_previewed_maps_keep_their_ids),
        cmocka_unit_test(maps_are_told_from_other_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
