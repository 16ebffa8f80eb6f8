/* A mapped file that loses a few bytes raises no SIGBUS, and must not be read as zeros either. */
#include <string.h>
#include <unistd.h>

#include "support.h"

enum { FILE_SIZE = 48 * 40 * 36 * 2 };

static const char VOLUME_FILE[] = "lumps.raw";

static bool cut_the_end(void *user, const char *stage, double fraction) {
    (void)user, (void)stage, (void)fraction;
    return truncate(VOLUME_FILE, FILE_SIZE - 10) == 0;
}

static void assert_names_the_file(vxm_status status, const vxm_report *report) {
    assert_int_equal(status, VXM_ERROR_FILE);
    assert_true(strstr(report->message, "/lumps.raw shrank") ||
                strstr(report->message, "lumps.raw: it shrank"));
}

static void while_it_is_opened(void **state) {
    (void)state;
    for (int swapped = 0; swapped < 2; swapped++) {
        write_lumps(VOLUME_FILE);
        const vxm_read_options read =
            read_options(swapped ? LUMPS_FILE_FLAGS " endian=big" : LUMPS_FILE_FLAGS);
        vxm_report report = {.progress = cut_the_end};
        vxm_volume *volume;
        assert_names_the_file(vxm_volume_open(VOLUME_FILE, &read, &volume, &report), &report);
    }
}

static void while_it_is_converted(void **state) {
    (void)state;
    write_lumps(VOLUME_FILE);
    const vxm_read_options read = read_options(LUMPS_FILE_FLAGS);
    vxm_report report = {.progress = cut_the_end};
    assert_names_the_file(vxm_convert(VOLUME_FILE, &read, "out.nrrd", &report), &report);
    assert_int_not_equal(access("out.nrrd", F_OK), 0);
}

static void before_it_is_rendered(void **state) {
    (void)state;
    write_lumps(VOLUME_FILE);
    vxm_volume *volume = open_volume(VOLUME_FILE, LUMPS_FILE_FLAGS);
    vxm_renderer *renderer = make_renderer(volume, "");
    vxm_scene scene = vxm_default_scene();
    apply_flags("size=20x20", NULL, &scene, NULL);
    assert_true(cut_the_end(NULL, "", 0));
    vxm_image *image = NULL;
    vxm_report report = {0};
    assert_names_the_file(vxm_render(renderer, &scene, &image, &report), &report);
    vxm_image_destroy(image);
    vxm_renderer_destroy(renderer);
    vxm_volume_destroy(volume);
}

int main(void) {
    enter_scratch_folder();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(while_it_is_opened),
        cmocka_unit_test(while_it_is_converted),
        cmocka_unit_test(before_it_is_rendered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
