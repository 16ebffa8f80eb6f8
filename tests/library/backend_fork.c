/* What a forked child can do with its parent's renderer, and with one of its own. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

typedef struct {
    vxm_volume *volume;
    vxm_renderer *renderer;
    vxm_scene scene;
    vxm_image *image; /* the parent's picture */
} inheritance;

static bool blames_the_fork(vxm_status status, const vxm_report *report) {
    return status == VXM_ERROR_UNAVAILABLE && strstr(report->message, "forked");
}

static bool every_call_is_refused(inheritance *got) {
    vxm_report report = {0};
    const vxm_scene *scene = &got->scene;
    double seconds;
    const bool refused =
        blames_the_fork(vxm_render(got->renderer, scene, &got->image, &report), &report) &&
        blames_the_fork(vxm_refine(got->renderer, scene, 0, 1, &got->image, &report), &report) &&
        blames_the_fork(vxm_time_frames(got->renderer, &scene, 1, &seconds, &report), &report) &&
        vxm_refine_gl(got->renderer, scene, 0, 1, NULL, &report) == VXM_ERROR_UNAVAILABLE;
    vxm_renderer_destroy(got->renderer);
    return refused;
}

static bool a_new_renderer_takes_the_cpu(inheritance *got) {
    vxm_renderer_options options = renderer_options("threads=3");
    vxm_renderer *own;
    vxm_report report = {0};
    if (options.backend == VXM_BACKEND_GPU) {
        char name[64];
        vxm_gl_buffer *shared;
        if (!blames_the_fork(vxm_renderer_create(got->volume, &options, &own, &report), &report) ||
            !blames_the_fork(vxm_probe_device(&options, name, sizeof name, &report), &report) ||
            !blames_the_fork(vxm_gl_buffer_create(1, &shared, &report), &report))
            return false;
        options.backend = VXM_BACKEND_AUTO;
    }
    vxm_image *image = NULL;
    return vxm_renderer_create(got->volume, &options, &own, NULL) == VXM_OK &&
           vxm_render(own, &got->scene, &image, NULL) == VXM_OK && psnr(image, got->image) > 40;
}

static void run_in_child(bool (*holds)(inheritance *)) {
    inheritance got = {make_volume("dims=37x30x26 type=float32", lumps), NULL, vxm_default_scene(),
                       NULL};
    got.renderer = make_renderer(got.volume, "threads=3");
    apply_flags("size=96x64", NULL, &got.scene, NULL);
    assert_int_equal(vxm_render(got.renderer, &got.scene, &got.image, NULL), VXM_OK);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(holds(&got) ? 0 : 1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);

    vxm_image *again = NULL;
    assert_int_equal(vxm_render(got.renderer, &got.scene, &again, NULL), VXM_OK);
    assert_alike(again, got.image, INFINITY, "the parent, afterwards");
    vxm_renderer_destroy(got.renderer);
    vxm_volume_destroy(got.volume);
}

static void a_child_cannot_use_its_parents_renderer(void **state) {
    (void)state;
    run_in_child(every_call_is_refused);
}

static void a_child_can_make_its_own(void **state) {
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); /* which allows no new thread after a fork */
#endif
    run_in_child(a_new_renderer_takes_the_cpu);
}

int main(int count, char **words) {
    choose_device(count, words);
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_child_cannot_use_its_parents_renderer),
                                       cmocka_unit_test(a_child_can_make_its_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
