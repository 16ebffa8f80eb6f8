/* Several layers in a session: adding, hiding, labels, the probe, slices, undo and saving. */
#include "client.h"

#define SCAN "scan_48x40x36_uint16.raw"
#define MAP "map_48x40x36_uint16.raw"

/* Label 5 on the left and label 700 on the right, each 10 voxels wide. */
static double two_blocks(double x, double y, double z) {
    return fabs(y) > 10 || fabs(z) > 10 || fabs(fabs(x) - 10) > 5 ? 0 : x < 0 ? 5 : 700;
}

static void finish_step(client *self) {
    assert_ok(settle(self), &self->report);
    session_end_step(self->session);
}

static client *watch(const char *path) {
    client *self = start_client(path, "");
    COMMAND(session_attach_sink, &(frame_sink){.user = self, .deliver = keep_frame});
    finish_step(self);
    return self;
}

static client *watch_scan_and_labels(void) {
    client *self = watch(SCAN);
    COMMAND(session_add_path, MAP);
    finish_step(self);
    set(self, "labels", "on");
    set(self, "label-colors", "names.txt");
    assert_int_equal(RESOLVED->count, 2);
    assert_int_equal(self->session->layer, 1);
    return self;
}

static void assert_shows_its_document(client *self, const vxm_document *document) {
    vxm_renderer_options options = renderer_options("");
    options.only_scene = &document->view;
    vxm_renderer *renderer;
    assert_ok(vxm_renderer_create(NULL, &options, &renderer, &self->report), &self->report);
    vxm_image *image = NULL;
    assert_ok(vxm_render_document(renderer, document, &image, &self->report), &self->report);
    assert_false(is_blank(image));
    assert_memory_equal(self->pixels, vxm_image_pixels(image), sizeof self->pixels);
    vxm_image_destroy(image);
    vxm_renderer_destroy(renderer);
}

static void hiding_reloads_nothing(void **state) {
    (void)state;
    client *self = watch_scan_and_labels();
    static uint8_t before[sizeof self->pixels];
    memcpy(before, self->pixels, sizeof before);
    const uint64_t loaded = self->last.bytes_loaded;
    const int reads = self->events[SESSION_LAYERS_READ];
    assert_true(loaded > 0);

    vxm_label label = label_palette_at(RESOLVED->layers[1].palette, 2);
    label.visible = false;
    COMMAND(session_set_label, &label);
    finish_step(self);
    assert_memory_not_equal(self->pixels, before, sizeof before);
    assert_shows_its_document(self, self->session->now->resolved);
    set(self, "visible", "off");
    for (int i = 0; i < 2; i++)
        COMMAND(session_step_history, -1);
    finish_step(self);
    assert_memory_equal(self->pixels, before, sizeof before);
    assert_int_equal(self->last.bytes_loaded, loaded);
    assert_int_equal(self->events[SESSION_LAYERS_READ], reads);
    close_client(self);
}

static void removing_a_layer_is_as_if_it_had_never_been_added(void **state) {
    (void)state;
    client *alone = watch(SCAN), *self = watch_scan_and_labels();
    COMMAND(session_remove_layer, 1);
    finish_step(self);
    assert_memory_equal(self->pixels, alone->pixels, sizeof self->pixels);
    assert_int_equal(session_remove_layer(self->session, 0, NULL), VXM_ERROR_ARGUMENT);
    COMMAND(session_step_history, -1);
    assert_string_equal(RESOLVED->layers[1].palette->names[2], "Right kidney");
    close_client(self);
    close_client(alone);
}

static void the_probe_the_search_and_the_slices_know_the_labels(void **state) {
    (void)state;
    client *self = watch_scan_and_labels();
    char text[256], expected[256];
    text_builder line = text_begin(text, sizeof text);
    session_describe_point(self->session, (vec3){{33, 20, 18}}, &line);
    snprintf(expected, sizeof expected,
             "scan_48x40x36_uint16: %g  ·  map_48x40x36_uint16: Right kidney (700)",
             vxm_volume_value(RESOLVED->layers[0].volume, 33, 20, 18));
    assert_string_equal(text, expected);

    size_t found[3];
    assert_int_equal(session_find_labels(self->session, "KIDNEY", found), 2);
    assert_int_equal(session_find_labels(self->session, "700", found), 1);
    assert_int_equal(found[0], 2);

    /* The window is so high that the scan is black. */
    session_set_slice_window(self->session, (double[]){1e5, 2e5});
    slice_frame tinted = slice_at_rest(self, 0, 48, 40);
    assert_near(tinted.picture[4 * (48 * 20 + 12) + RED], 110, 20);
    assert_near(tinted.picture[4 * (48 * 20 + 33) + BLUE], 110, 20);
    assert_int_equal(tinted.picture[4 * (48 * 20 + 33) + RED], 0);
    set(self, "show", "5");
    assert_true(session_take_slice(self->session, 0, &tinted));
    assert_int_equal(tinted.picture[4 * (48 * 20 + 33) + BLUE], 0);
    slice_frame_free(&tinted);
    close_client(self);
}

static void picking_finds_the_layer_that_shows(void **state) {
    (void)state;
    client *self = watch_scan_and_labels();
    set(self, "show", "700");
    session_choose_layer(self->session, 0);
    set(self, "visible", "off");
    const char *const modes[] = {"composite", "iso", "mip"};
    for (int mode = 0; mode < 3; mode++) {
        set(self, "mode", modes[mode]);
        int hits = 0;
        vec3 hit;
        for (int x = 0; x < WIDTH; x++) {
            if (!session_pick(self->session, x, HEIGHT / 2, &hit))
                continue;
            hits++;
            assert_near(session_probe(self->session, 1, hit).value, 700, 0);
        }
        assert_in_range(hits, 5, WIDTH / 2);
    }
    close_client(self);
}

static void a_scene_keeps_what_no_flag_can_say(void **state) {
    (void)state;
    client *self = watch_scan_and_labels();
    vxm_label label = label_palette_at(RESOLVED->layers[1].palette, 1);
    label.opacity = 0.05;
    COMMAND(session_set_label, &label);
    char *command;
    assert_int_equal(session_command(self->session, "a.png", &command, &self->report),
                     VXM_ERROR_UNAVAILABLE);
    COMMAND(session_save, "both.json", false);
    finish_step(self);
    vxm_document *saved;
    assert_ok(vxm_document_load("both.json", &saved, &self->report), &self->report);
    assert_ok(vxm_document_read(saved, &self->report), &self->report);
    assert_shows_its_document(self, saved);
    vxm_document_destroy(saved);
    close_client(self);
}

static void all_channels_open_and_change_frames_together(void **state) {
    (void)state;
    write_text("series.nhdr",
               "NRRD0004\ntype: uint16\nendian: little\nencoding: raw\ndimension: 5\n"
               "sizes: 48 40 9 2 2\nkinds: space space space list time\ndata file: " SCAN "\n");
    client *self = watch("series.nhdr");
    assert_int_equal(RESOLVED->count, 2);
    set(self, "frame", "1");
    for (int i = 0; i < 2; i++)
        assert_true(WANTED->layers[i]->source.frame == 1 && WANTED->layers[i]->source.channel == i);
    assert_shows_its_document(self, self->session->now->resolved);
    close_client(self);
}

static void files_that_come_together_open_together(void **state) {
    (void)state;
    client *self = start_client(SCAN, "");
    COMMAND(session_add_path, MAP);
    COMMAND(session_add_path, SCAN);
    finish_step(self);
    assert_int_equal(RESOLVED->count, 3);
    COMMAND(session_add_path, "absent.nrrd");
    assert_int_equal(settle(self), VXM_ERROR_FILE);
    assert_int_equal(RESOLVED->count, 3);
    close_client(self);
}

int main(int count, char **words) {
    choose_device(count, words);
    enter_scratch_folder();
    write_lumps(SCAN);
    write_volume(MAP, LUMPS_FILE_FLAGS, two_blocks, 1, 0);
    write_text("names.txt",
               "5 255 0 0 1 1 1 \"Left kidney\"\n700 0 0 255 1 1 1 \"Right kidney\"\n");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hiding_reloads_nothing),
        cmocka_unit_test(removing_a_layer_is_as_if_it_had_never_been_added),
        cmocka_unit_test(the_probe_the_search_and_the_slices_know_the_labels),
        cmocka_unit_test(picking_finds_the_layer_that_shows),
        cmocka_unit_test(a_scene_keeps_what_no_flag_can_say),
        cmocka_unit_test(all_channels_open_and_change_frames_together),
        cmocka_unit_test(files_that_come_together_open_together)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
