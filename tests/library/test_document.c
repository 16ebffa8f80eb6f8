/* Documents: what each layer is read as, what is read again, and what a scene file keeps. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

enum { SIDE = 24 };

static vxm_report report;

/* The first channel holds the labels 1, 2 and 7 in thick slabs, and any others a ramp. */
static void write_nrrd(const char *path, int channels) {
    FILE *file = fopen(path, "w");
    fprintf(file,
            "NRRD0004\ntype: uint8\ndimension: 4\nsizes: %d %d %d %d\n"
            "kinds: domain domain domain list\nencoding: raw\n\n",
            SIDE, SIDE, SIDE, channels);
    for (int i = 0; i < SIDE * SIDE * SIDE * channels; i++) {
        const int z = i / SIDE / SIDE;
        fputc(z < SIDE ? "\0\1\2\7"[z * 4 / SIDE] : i % SIDE + z, file);
    }
    assert_int_equal(fclose(file), 0);
}

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static bool file_has(const char *path, const char *words) {
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    assert_int_equal(fclose(file), 0);
    return strstr(text, words);
}

static void set(vxm_document *document, int layer, const char *name, const char *text) {
    assert_ok(vxm_document_set(document, layer, name, text, &report), &report);
}

/* `name` may be NULL. */
static vxm_document *document_of(const char *path, const char *name, const char *text) {
    vxm_document *document;
    assert_ok(vxm_document_create(&document, &report), &report);
    assert_ok(vxm_document_add_file(document, path, NULL, &report), &report);
    if (name)
        set(document, 0, name, text);
    return document;
}

static vxm_document *was_read(vxm_document *document) {
    assert_ok(vxm_document_read(document, &report), &report);
    return document;
}

static vxm_document *saved_and_loaded(vxm_document *document, const char *path) {
    assert_ok(vxm_document_save(document, path, &report), &report);
    vxm_document_destroy(document);
    assert_ok(vxm_document_load(path, &document, &report), &report);
    return was_read(document);
}

static vxm_content content_of(const vxm_document *document, int layer) {
    return vxm_volume_describe(vxm_document_volume(document, layer))->content;
}

static vxm_label label_of(const vxm_document *document, size_t index) {
    vxm_label label;
    assert_true(vxm_document_label(document, 0, index, &label));
    return label;
}

static void assert_fails(vxm_status status, const char *words) {
    assert_int_not_equal(status, VXM_OK);
    if (!strstr(report.message, words))
        fail_msg("'%s' lacks '%s'", report.message, words);
}

static void only_an_automatic_look_may_turn_out_labels(void **state) {
    (void)state;
    static const struct {
        const char *name, *text;
        vxm_content content;
    } cases[] = {{NULL, NULL, VXM_CONTENT_LABELS},      {"density", "2", VXM_CONTENT_LABELS},
                 {"show", "7", VXM_CONTENT_LABELS},     {"tf", "gray", VXM_CONTENT_SCALAR},
                 {"range", "0,7", VXM_CONTENT_SCALAR},  {"iso", "3", VXM_CONTENT_SCALAR},
                 {"color", "red", VXM_CONTENT_SCALAR},  {"channel", "0", VXM_CONTENT_SCALAR},
                 {"labels", "off", VXM_CONTENT_SCALAR}, {"channels", "all", VXM_CONTENT_SCALAR}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        vxm_document *document = was_read(document_of("seg.nrrd", cases[i].name, cases[i].text));
        assert_int_equal(content_of(document, 0), cases[i].content);
        assert_ok(vxm_document_resolve(document, false, &report), &report);
        document = saved_and_loaded(was_read(document), "s.json");
        assert_int_equal(content_of(document, 0), cases[i].content);
        vxm_document_destroy(document);
    }
}

static void one_plain_layer_is_version_1(void **state) {
    (void)state;
    vxm_read_options read = vxm_default_read_options();
    vxm_scene scene = vxm_default_scene();
    char path[VXM_PATH_SIZE];
    vxm_document *document = was_read(document_of("two.nrrd", "channel", "1"));
    assert_ok(vxm_document_resolve(document, false, &report), &report);
    assert_ok(vxm_document_save(document, "s.json", &report), &report);
    assert_true(file_has("s.json", "\"version\": 1") && !file_has("s.json", "legend"));
    assert_ok(vxm_scene_load("s.json", path, sizeof path, &read, &scene, &report), &report);
    assert_true(read.channel == 1 && scene.range[1] == vxm_document_layer(document, 0)->range[1]);

    set(document, 0, "density", "0.5");
    assert_ok(vxm_document_save(document, "s.json", &report), &report);
    assert_true(vxm_is_scene_file("s.json"));
    assert_fails(vxm_scene_load("s.json", path, sizeof path, &read, &scene, &report),
                 "vxm_document_load");
    vxm_document_destroy(document);
}

static void each_channel_becomes_a_layer_in_its_place(void **state) {
    (void)state;
    vxm_document *document = document_of("five.nrrd", "channels", "4, 1-2");
    set(document, 0, "color", "red,green,0/0/1");
    assert_ok(vxm_document_add_file(document, "seg.nrrd", NULL, &report), &report);
    assert_int_equal(vxm_document_layer_count(was_read(document)), 4);
    for (int i = 0; i < 3; i++) {
        const int channel = (int[]){4, 1, 2}[i];
        assert_near(vxm_volume_value(vxm_document_volume(document, i), 0, 0, 0), channel * SIDE, 0);
        assert_string_equal(vxm_document_layer(document, i)->color,
                            ((const char *[]){"#ff0000", "#00ff00", "#0000ff"}[i]));
    }
    assert_string_equal(vxm_document_name(document, 0), "five, channel 4");
    assert_string_equal(vxm_document_name(document, 3), "seg");
    vxm_document_destroy(document);
}

static void what_is_wrong_is_named(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"two.nrrd", "channels", "2", "no channel 2"},
        {"two.nrrd", "channels", "0,", "`channels` cannot be"},
        {"two.nrrd", "channels", "1-0", "`channels` cannot be"},
        {"many.nrrd", "channels", "all", "at most 16 layers"},
        {"seg.nrrd", "mask", "gone.nrrd", "gone.nrrd"},
        {"seg.nrrd", "label-colors", "gone.csv", "gone.csv"},
        {"seg.nrrd", "show", "liver", "liver"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        vxm_document *document = document_of(cases[i][0], cases[i][1], cases[i][2]);
        assert_fails(vxm_document_read(document, &report), cases[i][3]);
        assert_fails(vxm_document_resolve(document, false, &report), "vxm_document_read");
        vxm_document_destroy(document);
    }
    vxm_document *document = document_of("two.nrrd", "color", "red,green,blue");
    assert_fails(vxm_document_set(document, 0, "color", "red,", &report), "`color` cannot be");
    assert_fails(vxm_document_set(document, 1, "density", "1", &report), "no layer 1");
    assert_fails(vxm_document_set(document, 0, "threads", "1", &report), "no setting");
    assert_fails(vxm_document_resolve(was_read(document), false, &report), "3 colours");
    set(document, 0, "channels", "all");
    assert_fails(vxm_document_read(document, &report), "3 colours for 2 channels");
    vxm_document_destroy(document);
}

static void a_change_of_look_opens_no_file(void **state) {
    (void)state;
    write_nrrd("brief.nrrd", 1);
    write_text("brief.csv", "id,name\n1,liver\n2,spleen\n");
    vxm_document *document = document_of("brief.nrrd", "label-colors", "brief.csv"), *copy;
    assert_ok(vxm_document_add_file(document, "two.nrrd", NULL, &report), &report);
    const vxm_volume *volume = vxm_document_volume(was_read(document), 0);
    assert_true(unlink("brief.nrrd") == 0 && unlink("brief.csv") == 0);
    assert_ok(vxm_document_copy(document, &copy, &report), &report);

    set(document, 0, "show", "spleen");
    set(document, 1, "mask", "brief.nrrd"); /* which it has as a layer, with the names */
    set(document, 1, "mask-labels", "liver");
    assert_ptr_equal(vxm_document_volume(was_read(document), 0), volume);
    assert_true(!label_of(document, 0).visible && label_of(document, 1).visible);
    assert_true(label_of(copy, 0).visible);

    set(document, 0, "spacing", "1,1,2");
    assert_fails(vxm_document_read(document, &report), "brief.nrrd");
    vxm_document_destroy(document);
    vxm_document_destroy(copy);
}

static void edits_of_a_label_add_up_and_are_saved(void **state) {
    (void)state;
    vxm_document *document = was_read(document_of("seg.nrrd", NULL, NULL)), *copy;
    vxm_label label = label_of(document, 2);
    label.name = "Milz \"links\"";
    assert_ok(vxm_document_set_label(document, 0, &label, &report), &report);
    assert_ok(vxm_document_copy(document, &copy, &report), &report);
    label = label_of(document, 2);
    label.visible = false;
    label.opacity = 0.25;
    assert_ok(vxm_document_set_label(document, 0, &label, &report), &report);
    assert_true(label_of(was_read(copy), 2).visible);
    vxm_document_destroy(copy);

    document = saved_and_loaded(document, "s.json");
    label = label_of(document, 2);
    assert_true(label.id == 7 && !label.visible && label.opacity == 0.25);
    assert_string_equal(label.name, "Milz \"links\"");
    assert_false(file_has("s.json", "\"color\""));
    label.opacity = 2;
    assert_fails(vxm_document_set_label(document, 0, &label, &report), "from 0 to 1");
    label.id = 3;
    assert_fails(vxm_document_set_label(document, 0, &label, &report), "no label 3");
    set(document, 0, "show", "all");
    assert_true(label_of(was_read(document), 2).visible);
    vxm_document_destroy(document);
}

static void masks_and_tables_move_with_the_scene_and_are_never_overwritten(void **state) {
    (void)state;
    assert_true(mkdir("a", 0777) == 0 && mkdir("a/figures", 0777) == 0);
    write_nrrd("a/v.nrrd", 1);
    write_nrrd("a/caf\xe9.nrrd", 1);
    write_text("a/t.csv", "id,name\n1,liver\n");
    vxm_document *document = document_of("a/v.nrrd", "mask", "a/caf\xe9.nrrd");
    set(document, 0, "label-colors", "a/t.csv");
    for (int i = 0; i < 3; i++) {
        const char *input = (const char *[]){"a/v.nrrd", "a/caf\xe9.nrrd", "./a/t.csv"}[i];
        assert_fails(vxm_document_check_output(document, input, &report), "never overwritten");
        assert_fails(vxm_document_save(document, input, &report), "never overwritten");
    }
    assert_ok(vxm_document_save(document, "a/figures/s.json", &report), &report);
    assert_true(file_has("a/figures/s.json", "\"../caf%E9.nrrd\""));
    vxm_document_destroy(document);
    assert_int_equal(rename("a", "b"), 0);
    assert_ok(vxm_document_load("b/figures/s.json", &document, &report), &report);
    assert_string_equal(label_of(was_read(document), 0).name, "liver");
    vxm_document_destroy(document);
}

static void what_is_wrong_in_a_scene_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[]", "list of \"layers\""},
        {"[3]", "layer 1 lacks"},
        {"[{\"volume\": \"a\"}, {\"volume\": \"a\", \"dencity\": 1}]",
         "layer 2: the key \"dencity"},
        {"[{\"volume\": \"a\", \"zoom\": 1}]", "outside the \"layers\""},
        {"[{\"volume\": \"a\"}], \"tf\": \"gray\"", "in one of"},
        {"[{\"volume\": \"a\", \"kind\": 1}]", "\"kind\""},
        {"[{\"volume\": \"a\", \"color\": \"dull\"}]", "`color`"},
        {"[{\"volume\": \"a\", \"mask\": null}]", "\"mask\" is not a path"},
        {"[{\"volume\": \"a\", \"label-edits\": [{\"id\": 1.5}]}]", "label-edits"},
        {"[{\"volume\": \"a\", \"label-edits\": [{\"id\": 1.0, \"opacity\": 3}]}]", "from 0 to 1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text, "{\"version\": 2, \"layers\": %s}", cases[i][0]);
        write_text("wrong.json", text);
        vxm_document *document;
        assert_fails(vxm_document_load("wrong.json", &document, &report), cases[i][1]);
        assert_null(document);
    }
}

int main(void) {
    enter_scratch_folder();
    write_nrrd("seg.nrrd", 1);
    write_nrrd("two.nrrd", 2);
    write_nrrd("five.nrrd", 5);
    write_nrrd("many.nrrd", VXM_MAX_LAYERS + 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_automatic_look_may_turn_out_labels),
        cmocka_unit_test(one_plain_layer_is_version_1),
        cmocka_unit_test(each_channel_becomes_a_layer_in_its_place),
        cmocka_unit_test(what_is_wrong_is_named),
        cmocka_unit_test(a_change_of_look_opens_no_file),
        cmocka_unit_test(edits_of_a_label_add_up_and_are_saved),
        cmocka_unit_test(masks_and_tables_move_with_the_scene_and_are_never_overwritten),
        cmocka_unit_test(what_is_wrong_in_a_scene_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
