/* The library in a host that has closed its standard streams, and prints to them all the same. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

enum { STREAMS = 3 };

static const char VOLUME_FILE[] = "lumps.raw";

/* If a closed stream's number is ever open, what the host prints would go to that file. */
static bool look_for_open_streams(void *user, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    for (int stream = 0; stream < STREAMS; stream++)
        *(bool *)user |= fcntl(stream, F_GETFD) >= 0;
    return true;
}

static vxm_status write_everything(const vxm_read_options *read, const char *picture,
                                   vxm_report *report) {
    vxm_scene scene = vxm_default_scene();
    scene.size[0] = scene.size[1] = 16;
    vxm_renderer_options options = vxm_default_renderer_options();
    options.backend = VXM_BACKEND_CPU;
    vxm_volume *volume = NULL;
    vxm_renderer *renderer = NULL;
    vxm_image *image = NULL;
    vxm_status status = vxm_volume_open(VOLUME_FILE, read, &volume, report);
    THEN(vxm_renderer_create(volume, &options, &renderer, report));
    THEN(vxm_render(renderer, &scene, &image, report));
    THEN(vxm_scene_save("out.json", VOLUME_FILE, read, &scene, report));
    THEN(vxm_convert(VOLUME_FILE, read, "out.nrrd", report));
    THEN(vxm_image_write_png(image, picture, report));
    vxm_image_destroy(image);
    vxm_renderer_destroy(renderer);
    vxm_volume_destroy(volume);
    return status;
}

static vxm_status with_closed_streams(const char *flags, const char *picture, vxm_report *report) {
    write_lumps(VOLUME_FILE);
    const vxm_read_options read = read_options(flags);
    bool taken = false;
    *report = (vxm_report){.progress = look_for_open_streams, .user = &taken};
    int saved[STREAMS];
    for (int stream = 0; stream < STREAMS; stream++) {
        saved[stream] = fcntl(stream, F_DUPFD, STREAMS);
        close(stream);
    }
    const vxm_status status = write_everything(&read, picture, report);
    for (int stream = 0; stream < STREAMS; stream++) {
        dup2(saved[stream], stream);
        close(saved[stream]);
    }
    report->user = NULL;
    assert_false(taken);
    return status;
}

static void no_file_takes_their_numbers(void **state) {
    (void)state;
    vxm_report report;
    assert_ok(with_closed_streams(LUMPS_FILE_FLAGS, "out.png", &report), &report);
    assert_ok(with_closed_streams(LUMPS_FILE_FLAGS " endian=big", "out.png", &report), &report);
}

static void writing_to_one_is_an_error(void **state) {
    (void)state;
    vxm_report report;
    assert_int_equal(with_closed_streams(LUMPS_FILE_FLAGS, "/dev/stdout", &report), VXM_ERROR_FILE);
    assert_non_null(strstr(report.message, "closed"));
}

int main(void) {
    enter_scratch_folder();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_file_takes_their_numbers),
        cmocka_unit_test(writing_to_one_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
