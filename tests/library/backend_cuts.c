/* Cuts that leave nothing get a note, once. */
#include <string.h>

#include "support.h"

static void count_note(void *count, const char *text) {
    *(int *)count += strstr(text, "nothing of the volume is left") != NULL;
}

/* Over a film of three frames. The box runs from -0.5 to 19.5, 29.5 and 39.5, times the spacing. */
static int notes_for(const char *spacing, const char *cuts) {
    vxm_read_options read = read_options("dims=20x30x40 type=uint8");
    apply_flags(spacing, &read, NULL, NULL);
    static const uint8_t voxels[20 * 30 * 40];
    vxm_volume *volume;
    int notes = 0;
    vxm_report report = {.note = count_note, .user = &notes};
    assert_ok(vxm_volume_from_memory(voxels, sizeof voxels, &read, &volume, &report), &report);
    vxm_renderer *renderer = make_renderer(volume, "");
    vxm_scene scene = vxm_default_scene();
    apply_flags("size=24x24 mode=mip tf=0:white:1,1:white:1", NULL, &scene, NULL);
    apply_flags(cuts, NULL, &scene, NULL);
    vxm_image *image = NULL;
    for (int frame = 0; frame < 3; frame++) {
        scene.azimuth = 40 * frame;
        assert_ok(vxm_render(renderer, &scene, &image, &report), &report);
        assert_true(notes == 0 || is_blank(image));
    }
    vxm_image_destroy(image);
    vxm_renderer_destroy(renderer);
    vxm_volume_destroy(volume);
    return notes;
}

static void empty_cuts_are_noted_once(void **state) {
    (void)state;
    assert_int_equal(notes_for("", "clip=1,0,0,-1"), 1);
    assert_int_equal(notes_for("", "clip=1,0,0,-0.5"), 1);
    assert_int_equal(notes_for("", "clip=1,1,1,30/-1,-1,-1,-31"), 1);
    assert_int_equal(notes_for("", "clip=0,0,1,9/0,0,-1,-9"), 1);
    assert_int_equal(notes_for("", "clip=1,0,0,5 crop=0.5,1,0,1,0,1"), 1);
    /* Any two of these three planes leave something. */
    assert_int_equal(notes_for("", "clip=1,0,0,8/0,1,0,8/-1,-1,0,-17"), 1);
    assert_int_equal(notes_for("spacing=1e-6,1e-6,3e-6", "clip=0,0,-1,-1.2e-4"), 1);
}

static void cuts_that_leave_a_little_are_not(void **state) {
    (void)state;
    assert_int_equal(notes_for("", ""), 0);
    assert_int_equal(notes_for("", "clip=1,0,0,1e30"), 0);
    assert_int_equal(notes_for("", "clip=1,1,1,-1.4"), 0);
    assert_int_equal(notes_for("", "crop=0.5,0.501,0.5,0.501,0.5,0.501"), 0);
    assert_int_equal(notes_for("", "clip=1,0,0,8/0,1,0,8/-1,-1,0,-15"), 0);
    assert_int_equal(notes_for("spacing=1e-6,1e-6,3e-6", "clip=0,0,-1,-1.1e-4"), 0);
}

int main(int count, char **words) {
    choose_device(count, words);
    const struct CMUnitTest tests[] = {cmocka_unit_test(empty_cuts_are_noted_once),
                                       cmocka_unit_test(cuts_that_leave_a_little_are_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
