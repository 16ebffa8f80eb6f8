/* Datasets: opening reads headers only, and the file stays open for every channel and frame. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

enum { SIDE = 32, VOXELS = SIDE * SIDE * SIDE, CHANNELS = 2, FRAMES = 40 };

static const char SERIES[] = "series.nrrd";

/* Noise, so that the compressed file is about as long as its voxels. */
static uint8_t value_of(int voxel, int channel, int frame) {
    uint64_t bits = ((uint64_t)(frame * CHANNELS + channel) << 32 | (uint64_t)voxel) + 1;
    bits *= 0x9e3779b97f4a7c15;
    return (uint8_t)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9 >> 56);
}

static off_t write_series(bool compressed) {
    FILE *file = fopen(SERIES, "w");
    assert_non_null(file);
    fprintf(file,
            "NRRD0004\ntype: uint8\ndimension: 5\nsizes: 32 32 32 2 40\nspacings: 1 2 3 nan nan\n"
            "kinds: domain domain domain vector time\nencoding: %s\n\n",
            compressed ? "gzip" : "raw");
    assert_int_equal(fclose(file), 0);
    file = popen(compressed ? "gzip -1 >>series.nrrd" : "cat >>series.nrrd", "w"); // NOLINT
    assert_non_null(file);
    for (int i = 0; i < VOXELS * CHANNELS * FRAMES; i++)
        fputc(value_of(i % VOXELS, i / VOXELS % CHANNELS, i / VOXELS / CHANNELS), file);
    assert_int_equal(pclose(file), 0);
    struct stat facts;
    assert_int_equal(stat(SERIES, &facts), 0);
    return facts.st_size;
}

/* What the kernel has given this process so far. */
static double bytes_read(void) {
    FILE *file = fopen("/proc/self/io", "r");
    char line[64] = "";
    const bool known = file && fgets(line, sizeof line, file) && strncmp(line, "rchar:", 6) == 0;
    if (file)
        fclose(file);
    const double count = known ? strtod(line + 6, NULL) : 0;
    if (count == 0)
        skip();
    return count;
}

static vxm_dataset *open_series(const char *flags) {
    const vxm_read_options options = read_options(flags);
    vxm_report report = {0};
    vxm_dataset *dataset;
    assert_ok(vxm_dataset_open(SERIES, &options, &dataset, &report), &report);
    return dataset;
}

/* It destroys the volume. */
static bool is_right(vxm_volume *volume, int channel, int frame) {
    bool right = volume != NULL;
    for (int i = 0; i < VOXELS && right; i += 97)
        right = vxm_volume_value(volume, i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE) ==
                value_of(i, channel, frame);
    vxm_volume_destroy(volume);
    return right;
}

static bool reads_right(const vxm_dataset *dataset, int channel, int frame) {
    vxm_volume *volume;
    vxm_dataset_read(dataset, channel, frame, &volume, NULL);
    return is_right(volume, channel, frame);
}

static void it_describes_and_refuses_what_it_lacks(void **state) {
    (void)state;
    write_series(false);
    vxm_dataset *dataset = open_series("unit=um");
    const vxm_volume_info *info = vxm_dataset_describe(dataset);
    assert_memory_equal(info->dims, ((int[]){SIDE, SIDE, SIDE}), sizeof info->dims);
    assert_true(info->channels == CHANNELS && info->frames == FRAMES && info->type == VXM_UINT8);
    assert_true(info->spacing[2] == 3 && isnan(info->max) && strcmp(info->unit, "µm") == 0);
    vxm_report report = {0};
    vxm_volume *volume;
    assert_int_equal(vxm_dataset_read(dataset, 0, FRAMES, &volume, &report), VXM_ERROR_FORMAT);
    assert_non_null(strstr(report.message, "series.nrrd: it has no frame 40"));
    assert_int_equal(vxm_dataset_read(dataset, -1, 0, &volume, NULL), VXM_ERROR_FORMAT);
    assert_null(volume);
    vxm_dataset_destroy(dataset);
    assert_int_equal(vxm_dataset_open("absent.nrrd", NULL, &dataset, NULL), VXM_ERROR_FILE);
    assert_null(dataset);
}

static void all_frames_in_turn_cost_one_pass(void **state) {
    (void)state;
    const double length = (double)write_series(true), before = bytes_read();
    vxm_dataset *dataset = open_series("");
    assert_true(reads_right(dataset, 1, 0));
    assert_true(bytes_read() - before < length / 4);
    for (int frame = 1; frame < FRAMES; frame++)
        assert_true(reads_right(dataset, 1, frame));
    assert_true(bytes_read() - before < length * 1.25);
    assert_true(reads_right(dataset, 0, 3));
    vxm_dataset_destroy(dataset);
}

static void a_read_can_fail_and_the_next_succeed(void **state) {
    (void)state;
    const off_t length = write_series(true);
    FILE *file = fopen(SERIES, "r+");
    assert_true(file && fseek(file, length / 2, SEEK_SET) == 0);
    assert_true(fputs("damage", file) >= 0 && fclose(file) == 0);
    vxm_dataset *dataset = open_series("");
    vxm_report report = {0};
    vxm_volume *volume;
    assert_int_equal(vxm_dataset_read(dataset, 1, FRAMES - 1, &volume, &report), VXM_ERROR_FORMAT);
    assert_non_null(strstr(report.message, SERIES));
    assert_true(reads_right(dataset, 0, 2));
    vxm_dataset_destroy(dataset);
}

static void a_paged_volume_outlives_its_dataset(void **state) {
    (void)state;
    for (int compressed = 0; compressed < 2; compressed++) {
        write_series(compressed);
        vxm_dataset *dataset = open_series("memory=1K");
        vxm_volume *volume;
        assert_int_equal(vxm_dataset_read(dataset, 1, 7, &volume, NULL), VXM_OK);
        vxm_dataset_destroy(dataset);
        assert_true(vxm_volume_is_paged(volume));
        assert_int_equal(vxm_check_output(SERIES, volume, NULL), VXM_ERROR_FILE);
        assert_true(is_right(volume, 1, 7));
    }
}

static void a_paged_volume_whose_file_shrinks_fails_to_render(void **state) {
    (void)state;
    write_series(false);
    vxm_volume *volume = open_volume(SERIES, "memory=32K frame=9");
    vxm_renderer *renderer = make_renderer(volume, "backend=cpu");
    assert_int_equal(truncate(SERIES, 1000), 0);
    const vxm_scene scene = vxm_default_scene();
    vxm_image *image = NULL;
    vxm_report report = {0};
    assert_int_equal(vxm_render(renderer, &scene, &image, &report), VXM_ERROR_FILE);
    assert_non_null(strstr(report.message, "series.nrrd: it shrank"));
    assert_true(isnan(vxm_volume_value(volume, 0, 0, 0)));
    vxm_image_destroy(image);
    vxm_renderer_destroy(renderer);
    vxm_volume_destroy(volume);
}

static void *read_some_frames(void *dataset) {
    for (int frame = 0; frame < 6; frame++)
        if (!reads_right(dataset, frame % CHANNELS, frame))
            return NULL;
    return dataset;
}

static void threads_share_a_stream(void **state) {
    (void)state;
    write_series(true);
    vxm_dataset *dataset = open_series("");
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_some_frames, dataset), 0);
    for (int i = 0; i < 3; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    vxm_dataset_destroy(dataset);
}

int main(void) {
    enter_scratch_folder();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_describes_and_refuses_what_it_lacks),
        cmocka_unit_test(all_frames_in_turn_cost_one_pass),
        cmocka_unit_test(a_read_can_fail_and_the_next_succeed),
        cmocka_unit_test(a_paged_volume_outlives_its_dataset),
        cmocka_unit_test(a_paged_volume_whose_file_shrinks_fails_to_render),
        cmocka_unit_test(threads_share_a_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
