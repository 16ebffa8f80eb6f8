/* Each allocation and each CUDA call of a job fails in turn. */
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include "faults.h"

#define VIEW "size=40x30 "

static const char VOLUME_FILE[] = "lumps.raw";

typedef struct {
    const char *read, *renderer, *scene;
    vxm_image *expected;
} picture_job;

static vxm_scene scene_of(const char *flags) {
    vxm_scene scene = vxm_default_scene();
    apply_flags(flags, NULL, &scene, NULL);
    return scene;
}

/* A renderer that has failed must give the right picture once the trouble is over. */
static vxm_status render_and_recover(vxm_renderer *renderer, picture_job *job, vxm_report *report) {
    const vxm_scene scene = scene_of(job->scene);
    vxm_image *image = NULL;
    const vxm_status status = vxm_render(renderer, &scene, &image, report);
    if (status != VXM_OK) {
        faults_stop();
        vxm_report again = {0};
        assert_ok(vxm_render(renderer, &scene, &image, &again), &again);
    }
    if (!job->expected) {
        job->expected = image;
        return status;
    }
    const bool may_fall_back = strstr(job->renderer, "backend=auto");
    const bool may_lack_copies = renderer_options(job->renderer).backend == VXM_BACKEND_GPU;
    assert_true(psnr(image, job->expected) >= (may_fall_back     ? 45
                                               : may_lack_copies ? 54
                                                                 : INFINITY));
    vxm_image_destroy(image);
    return status;
}

static vxm_status make_picture(void *context, vxm_report *report) {
    picture_job *job = context;
    const vxm_read_options read = read_options(job->read);
    const vxm_renderer_options options = renderer_options(job->renderer);
    vxm_volume *volume;
    vxm_renderer *renderer = NULL;
    vxm_status status = vxm_volume_open(VOLUME_FILE, &read, &volume, report);
    if (status == VXM_OK)
        status = vxm_renderer_create(volume, &options, &renderer, report);
    if (status == VXM_OK)
        status = render_and_recover(renderer, job, report);
    vxm_renderer_destroy(renderer);
    vxm_volume_destroy(volume);
    return status;
}

static void a_picture_fails_cleanly_and_then_renders(void **state) {
    (void)state;
    picture_job jobs[] = {
        {LUMPS_FILE_FLAGS, "threads=3", VIEW "axes color-bar scale-bar", NULL},
        {LUMPS_FILE_FLAGS " endian=big", "gpu=0", VIEW "mode=mip supersample=2", NULL},
        {LUMPS_FILE_FLAGS " type=int16", "plain", VIEW "mode=iso shade=soft", NULL},
        {LUMPS_FILE_FLAGS, "", VIEW "mode=path samples=2 tf=ct-bone range=0,4000", NULL},
        {LUMPS_FILE_FLAGS " memory=130K", "gpu-memory=130K",
         "size=8x8 step=2 mode=path samples=1 environment=dusk", NULL},
        {LUMPS_FILE_FLAGS, "backend=auto", VIEW, NULL},
        {LUMPS_FILE_FLAGS, "gpu-memory=130K", VIEW "step=1", NULL},
        {LUMPS_FILE_FLAGS " memory=130K", "gpu-memory=130K", VIEW "step=3", NULL},
    };
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        const int calls = fail_each_call(jobs[i].scene, make_picture, &jobs[i]);
        print_message("%4d calls: %s %s\n", calls, jobs[i].renderer, jobs[i].scene);
        assert_true(calls >= 10);
        vxm_image_destroy(jobs[i].expected);
    }
}

#ifdef HAS_CUDA
enum { WINDOW_BYTES = 40 * 30 * 4 };

typedef struct {
    vxm_renderer *renderer;
    vxm_scene scene;
    vxm_image *expected;
    void *pixels; /* on the GPU */
} window_job;

static vxm_status draw_in_window(void *context, vxm_report *report) {
    const window_job *job = context;
    assert_int_equal(cudaMemset(job->pixels, 0, WINDOW_BYTES), cudaSuccess);
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
    vxm_gl_buffer *shared;
    vxm_status status = vxm_gl_buffer_create(1, &shared, report);
    THEN(vxm_refine_gl(job->renderer, &job->scene, 0, 1, shared, report));
    vxm_gl_buffer_destroy(shared);
    uint8_t pixels[WINDOW_BYTES];
    assert_int_equal(cudaMemcpy(pixels, job->pixels, WINDOW_BYTES, cudaMemcpyDeviceToHost),
                     cudaSuccess);
    if (status == VXM_OK)
        assert_memory_equal(pixels, vxm_image_pixels(job->expected), WINDOW_BYTES);
    return status;
}

static void drawing_for_opengl_fails_cleanly(void **state) {
    (void)state;
    if (renderer_options("").backend != VXM_BACKEND_GPU)
        skip();
    vxm_volume *volume = open_volume(VOLUME_FILE, LUMPS_FILE_FLAGS);
    window_job job = {make_renderer(volume, ""), scene_of(VIEW), render(volume, VIEW), NULL};
    assert_int_equal(cudaMalloc(&job.pixels, WINDOW_BYTES), cudaSuccess);
    pretend_gl_buffer(job.pixels, WINDOW_BYTES);
    assert_true(fail_each_call("drawing for OpenGL", draw_in_window, &job) >= 10);
    cudaFree(job.pixels);
    vxm_image_destroy(job.expected);
    vxm_renderer_destroy(job.renderer);
    vxm_volume_destroy(volume);
}
#endif

static vxm_status study(void *context, vxm_report *report) {
    const vxm_volume *volume = context;
    vxm_scene scene = scene_of(VIEW "axes mode=mip");
    vxm_volume *reduced = NULL;
    vxm_image *overlay = NULL;
    vxm_hit hit = {0};
    uint64_t count = 0;
    vxm_status status = vxm_scene_resolve_orbit(&scene, volume, report);
    THEN(vxm_scene_pick(&scene, volume, 20, 15, &hit, report));
    THEN(vxm_volume_histogram(volume, (double[]){0, 65535}, 1, &count, report));
    THEN(vxm_volume_reduce(volume, 500, &reduced, report));
    THEN(vxm_render_overlay(reduced, &scene, &overlay, report));
    const int *dims = vxm_volume_describe(volume)->dims;
    assert_true(status != VXM_OK || (hit.found && (int)count == dims[0] * dims[1] * dims[2]));
    vxm_image_destroy(overlay);
    vxm_volume_destroy(reduced);
    return status;
}

static vxm_status save_and_load(void *context, vxm_report *report) {
    const vxm_volume *volume = context;
    vxm_read_options read = vxm_default_read_options();
    vxm_scene scene = scene_of(VIEW "zoom=3"), from_json = vxm_default_scene(),
              from_png = from_json;
    vxm_image *image = NULL;
    char path[256];
    vxm_status status = vxm_setting_parse(vxm_setting_find("tf"), &scene, "preset.json", report);
    THEN(vxm_render_overlay(volume, &scene, &image, report));
    THEN(vxm_image_attach_scene(image, VOLUME_FILE, NULL, &scene, report));
    THEN(vxm_image_write_png(image, "saved.png", report));
    THEN(vxm_scene_save("saved.json", VOLUME_FILE, NULL, &scene, report));
    THEN(vxm_scene_load("saved.png", path, sizeof path, &read, &from_png, report));
    THEN(vxm_scene_load("saved.json", path, sizeof path, &read, &from_json, report));
    assert_true(status != VXM_OK || (from_png.zoom == 3 && from_json.transfer.color_count == 2));
    glob_t temporaries;
    assert_int_equal(glob(".voxmarch-*", 0, NULL, &temporaries), GLOB_NOMATCH);
    vxm_image_destroy(image);
    return status;
}

static vxm_status make_figure(void *context, vxm_report *report) {
    const vxm_renderer_options options = renderer_options("");
    vxm_document *document = NULL, *loaded = NULL;
    vxm_renderer *renderer = NULL;
    vxm_image *image = NULL;
    vxm_status status = vxm_document_create(&document, report);
    THEN(vxm_document_add_volume(document, context, VOLUME_FILE, report));
    THEN(vxm_document_set(document, 0, "size", "40x30", report));
    THEN(vxm_document_set(document, 0, "sphere", "50%,50%,50%/5:ROI", report));
    THEN(vxm_document_read(document, report));
    THEN(vxm_document_write_measurements(document, "figure.csv", report));
    THEN(vxm_renderer_create(NULL, &options, &renderer, report));
    THEN(vxm_render_document(renderer, document, &image, report));
    THEN(vxm_document_save(document, "figure.json", report));
    THEN(vxm_document_load("figure.json", &loaded, report));
    assert_true(status != VXM_OK || vxm_document_annotation_count(loaded) == 1);
    vxm_image_destroy(image);
    vxm_renderer_destroy(renderer);
    vxm_document_destroy(loaded);
    vxm_document_destroy(document);
    return status;
}

static void studies_and_scene_files_fail_cleanly(void **state) {
    (void)state;
    FILE *preset = fopen("preset.json", "w");
    assert_non_null(preset);
    fputs("{\"RGBPoints\": [0, 0, 0, 1, 1, 1, 0, 0]}", preset);
    fclose(preset);
    vxm_volume *volume = open_volume(VOLUME_FILE, LUMPS_FILE_FLAGS);
    assert_true(fail_each_call("studying a volume", study, volume) >= 10);
    assert_true(fail_each_call("saving and loading", save_and_load, volume) >= 10);
    assert_true(fail_each_call("making a figure", make_figure, volume) >= 10);
    vxm_volume_destroy(volume);
}

int main(int count, char **words) {
    choose_device(count, words);
    enter_scratch_folder();
    write_lumps(VOLUME_FILE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(studies_and_scene_files_fail_cleanly),
#ifdef HAS_CUDA
        cmocka_unit_test(drawing_for_opengl_fails_cleanly),
#endif
        cmocka_unit_test(a_picture_fails_cleanly_and_then_renders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
