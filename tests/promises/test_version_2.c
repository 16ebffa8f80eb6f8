/* A scene file of format version 2, with every kind of layer, opens whole, and so does its copy. */
#include "support.h"

#define assert_holds(field, ...)                                                                   \
    assert_memory_equal(&(field), (&(__typeof__(field)){__VA_ARGS__}), sizeof(field))

static void assert_scalar(vxm_document *document) {
    const vxm_read_options *read = vxm_document_source(document, 0);
    assert_holds(read->dims, 8, 6, 5);
    assert_true(read->type == VXM_INT16 && read->endian == VXM_BIG_ENDIAN);
    assert_holds(read->spacing, 2, 2, 2);
    const vxm_layer *look = vxm_document_layer(document, 0);
    assert_holds(look->transfer.colors, {0, {0, 0.2, 1}}, {1, {1, 1, 1}});
    assert_holds(look->transfer.opacities, {0, 0, 0.5, 0}, {1, 0.5, 0.5, 0});
    assert_holds(look->range, 10, 900);
    assert_true(look->log_scale && look->iso == 300 && look->density == 0.25);
    assert_true(look->lit == VXM_CHOICE_ON && look->visible && look->mask_out);
    assert_string_equal(vxm_document_name(document, 0), "a coarse scan");
    assert_string_equal(look->mask_labels, "liver");
    assert_true(*look->mask);
}

static void assert_channels(vxm_document *document) {
    for (int channel = 0; channel < 2; channel++) {
        const vxm_layer *look = vxm_document_layer(document, 1 + channel);
        assert_int_equal(vxm_document_source(document, 1 + channel)->channel, channel);
        assert_string_equal(look->color, channel ? "#ff00ff" : "#00ff00");
        assert_holds(look->range, 0, 100);
        assert_true(look->lit == VXM_CHOICE_OFF && look->labels == VXM_CHOICE_OFF);
    }
}

static void assert_labels(const vxm_document *document) {
    vxm_label labels[4];
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(vxm_document_label(document, 3, i, &labels[i]), i < 3);
    assert_true(labels[0].id == 1 && labels[1].id == 100 && labels[2].id == 20000001);
    assert_string_equal(labels[0].name, "Leber");
    assert_string_equal(labels[1].name, "spleen");
    assert_near(labels[0].color[0], 0xc0 / 255.0, 1e-6);
    assert_holds(labels[1].color, 1, 0.5, 0);
    assert_true(labels[0].opacity == 0.5 && labels[1].visible && labels[2].visible);
}

static vxm_document *open_whole(const char *path) {
    static const vxm_content kinds[] = {VXM_CONTENT_SCALAR, VXM_CONTENT_SCALAR, VXM_CONTENT_SCALAR,
                                        VXM_CONTENT_LABELS, VXM_CONTENT_COLOR};
    vxm_report report = {0};
    vxm_document *document;
    assert_ok(vxm_document_load(path, &document, &report), &report);
    assert_ok(vxm_document_read(document, &report), &report);
    assert_int_equal(vxm_document_layer_count(document), 5);
    for (int i = 0; i < 5; i++)
        assert_int_equal(vxm_volume_describe(vxm_document_volume(document, i))->content, kinds[i]);
    assert_scalar(document);
    assert_channels(document);
    assert_labels(document);
    assert_false(vxm_document_layer(document, 4)->visible);
    const vxm_scene *view = vxm_document_view(document);
    assert_holds(view->size, 96, 72);
    assert_true(view->legend && view->azimuth == 125);
    return document;
}

static void every_layer_comes_back(void **state) {
    (void)state;
    vxm_report report = {0};
    vxm_document *document = open_whole(PROMISES "/version-2/every-layer.json");
    enter_scratch_folder();
    assert_ok(vxm_document_save(document, "again.json", &report), &report);
    vxm_document_destroy(document);
    vxm_document_destroy(open_whole("again.json"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_layer_comes_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
