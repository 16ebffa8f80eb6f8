/* A session's frames: drafts while the scene changes, and at rest the headless picture. */
#include "client.h"

#define FILE_NAME "lumps_48x40x36_uint16.raw"

static client *watch(const char *flags) {
    client *self = start_client(FILE_NAME, flags);
    const frame_sink sink = {.user = self, .deliver = keep_frame};
    assert_ok(session_attach_sink(self->session, &sink, &self->report), &self->report);
    return self;
}

static void assert_rests_at(client *self, const char *flags) {
    assert_ok(settle(self), &self->report);
    vxm_volume *volume = open_volume(FILE_NAME, "");
    vxm_image *expected = render_as_headless(volume, WIDTH, HEIGHT, flags);
    assert_false(is_blank(expected) || self->last.is_draft || self->last.is_reduced);
    assert_int_equal(self->last.passes_done, self->last.passes);
    assert_memory_equal(self->pixels, vxm_image_pixels(expected), sizeof self->pixels);
    vxm_image_destroy(expected);
    vxm_volume_destroy(volume);
}

static void passes_add_up_to_the_headless_picture(void **state) {
    (void)state;
    client *self = watch("supersample=2");
    assert_rests_at(self, "supersample=2");
    assert_int_equal(self->last.passes, 4);
    assert_true(self->drafts > 0 || self->last.backend == VXM_BACKEND_GPU);
    assert_int_equal(session_request_frame(self->session), 0);
    close_client(self);
}

static void an_annotation_marches_nothing_again(void **state) {
    (void)state;
    client *self = watch("supersample=2");
    assert_rests_at(self, "supersample=2");
    const uint64_t frames = self->last.number;
    COMMAND(session_set, "distance", "v1,1,1/40,30,30");
    assert_rests_at(self, "supersample=2");
    assert_true(self->last.has_overlay && self->last.number == frames + 1);
    close_client(self);
}

static void the_newest_scene_wins(void **state) {
    (void)state;
    client *self = watch("azimuth=0 elevation=10");
    assert_ok(settle(self), &self->report);
    uint64_t request = 0;
    for (int i = 0; i < 200; i++) {
        COMMAND(session_orbit, -0.5, 0);
        request = session_request_frame(self->session);
        session_pick(self->session, WIDTH / 2, HEIGHT / 2,
                     &(vec3){0}); /* while the other thread renders */
    }
    assert_rests_at(self, "azimuth=100 elevation=10");
    assert_int_equal(self->last.request, request);
    close_client(self);
}

static void past_the_memory_drafts_are_reduced_and_the_rest_is_not(void **state) {
    (void)state;
    client *self = watch("memory=100K gpu-memory=100K");
    assert_ok(settle(self), &self->report);
    assert_true(self->reduced_frames > 0);
    assert_false(self->last.is_reduced);

    assert_ok(session_set(self->session, "shade", "soft", &self->report), &self->report);
    assert_ok(settle(self), &self->report);
    assert_false(self->last.is_reduced);
    close_client(self);
}

static void a_new_renderer_keeps_the_document(void **state) {
    (void)state;
    client *self = watch("mode=mip");
    assert_ok(settle(self), &self->report);
    set(self, "ray-cache", "off");
    assert_int_equal(self->events[SESSION_MACHINE_CHANGED], 1);
    assert_false(self->session->renderer->options.ray_cache);
    assert_rests_at(self, "mode=mip ray-cache=off");
    close_client(self);
}

static void endless_work_can_be_cancelled_or_left_behind(void **state) {
    (void)state;
    client *self = watch("mode=path samples=65536");
    while (!self->session->now)
        if (!poll_once(self))
            sem_wait(&self->woken);
    session_request_frame(self->session);
    assert_ok(session_save(self->session, "never.png", false, &self->report), &self->report);
    task_cancel(&self->session->tasks, &SAVING);
    assert_true(session_request_frame(self->session));
    close_client(self);
    assert_false(file_exists("never.png"));
}

int main(int count, char **words) {
    choose_device(count, words);
    enter_scratch_folder();
    write_lumps(FILE_NAME);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_add_up_to_the_headless_picture),
        cmocka_unit_test(an_annotation_marches_nothing_again),
        cmocka_unit_test(the_newest_scene_wins),
        cmocka_unit_test(past_the_memory_drafts_are_reduced_and_the_rest_is_not),
        cmocka_unit_test(a_new_renderer_keeps_the_document),
        cmocka_unit_test(endless_work_can_be_cancelled_or_left_behind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
