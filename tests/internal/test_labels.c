/* Tables of labels in files and headers, lists of labels to show, and default colours. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "dataset/source.h"
#include "labels/palette.h"
#include "support.h"

static const char *saved(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    return path;
}

static const label_palette *palette_of(palette_recipe recipe) {
    vxm_report report = {0};
    const label_palette *palette;
    recipe.subject = "seg.nii";
    assert_ok(label_palette_create(&recipe, &palette, &report), &report);
    return palette;
}

static void assert_label(const label_palette *palette, int64_t id, const char *name, uint32_t rgb) {
    const vxm_label label = label_palette_at(palette, label_palette_find(palette, id));
    assert_true(label.id == id);
    assert_string_equal(label.name, name);
    for (int part = 0; part < 3; part++)
        assert_near(255 * label.color[part], rgb >> (16 - 8 * part) & 0xff, 0.51);
}

static const label_palette *palette_from(const char *text) {
    static const int64_t ids[] = {0, 1, 7, 16777217};
    vxm_report report = {0};
    label_table table = {0};
    assert_ok(label_table_read(saved("table", text), &table, &report), &report);
    const label_palette *palette = palette_of((palette_recipe){ids, 4, .given = &table});
    label_table_free(&table);
    return palette;
}

static void every_kind_of_table_gives_the_same_labels(void **state) {
    (void)state;
    static const char *const tables[] = {
        "# ITK-SnAP Label Description File\n 0 0 0 0 0 0 0 \"Clear Label\"\n"
        "    1   255    0    0   1  1  1    \"liver\"\n 7 0 51 255 1 1 1 \"rib 3\"\n",
        "#No. Label Name: R G B A\n0 Unknown 0 0 0 0\n1\tliver   255\t0 0 0\n\n"
        "7 \"rib 3\" 0 51 255 0 # left\n",
        "# Color table file\r\n7 \"rib 3\" 0 51 255 255\r\n1 liver 255 0 0 255\r\n",
        "1,liver,255,0,0\r7,rib 3,0,51,255",
        "1, 255, 0, 0, liver\n7, 0, 51, 255, rib 3\n",
        "1\tliver\t255\t0\t0\n7\trib 3\t0\t51\t255\n",
        "\xef\xbb\xbf"
        "1;liver;#FF0000;;\n;;;\n7.0;rib 3;#0033ff\n",
        "1.0e+00 liver #ff0000\n7 rib 3 #0033ff\n",
        "Organs, 2024\n\n\"Color\",\"Label\",\"ID\"\n#ff0000,\"liver\",1\n0033ff,rib 3,7\n",
        "index\tname\tabbreviation\tcolor\n1\tliver\tL\t#ff0000\n7\trib 3\tR\t#0033ff\n9\tx\t\tn/a",
        "LabelValue,Name,Color_R,Color_G,Color_B,Color_A,Category_CodeValue\n"
        "1,liver,255,0,0,255,123\n7,rib 3,0,51,255,255,\n",
        "label;name;red;green;blue\n1;liver;1;0;0\n7;rib 3;0;0,2;1,0\n",
        "{\"R\": [255, 0], \"G\": [0, 51], \"B\": [0, 255], \"A\": [255, 255], \"I\": [1, 7],"
        " \"labels\": [\"liver\", \"rib 3\"]}",
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const label_palette *palette = palette_from(tables[i]);
        assert_label(palette, 1, "liver", 0xff0000);
        assert_label(palette, 7, "rib 3", 0x0033ff);
        assert_string_equal(palette->names[3], "16777217");
        for (size_t index = 0; index < palette->count; index++)
            assert_near(palette->rgba[index][3], index > 0, 0);
        label_palette_release(palette);
    }
}

static void tables_give_opacity_and_visibility(void **state) {
    (void)state;
    static const char *const tables[] = {
        "1 9 9 9 0.2 1 1 \"a\"\n7 9 9 9 1 0 1 \"b\"\n16777217 9 9 9 1 1 0 \"c\"",
        "1 a 9 9 9 51\n7 b 9 9 9 0\n16777217 c 9 9 9 255",
        "1 a 9 9 9 204\n7 b 9 9 9 255\n16777217 c 9 9 9 0\n8 d 9 9 9 0\n9 e 9 9 9 0",
        "id,opacity,visible\n1,0.2,yes\n7,,no\n16777216,0,",
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const label_palette *palette = palette_from(tables[i]);
        for (int index = 1; index < 4; index++)
            assert_near(palette->rgba[index][3], ((double[]){0, 0.2, 0, 1})[index], 1e-6);
        label_palette_release(palette);
    }
}

static void a_bad_table_is_explained(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"1,liver\nspleen,2\n", "line 2 has \"spleen\""},
        {"n/a,liver,#ff0000\n2,a,#00ff00", "line 1 has \"n/a\""},
        {"id,color\n1,reddish\n", "like #ff8000"},
        {"id,r,g,b\n1,9,9,\n", "label 1 is not three"},
        {"1 liver 300 0 0\n", "from 0 to 255"},
        {"1 liver 9 9 9\n2 rib 3 9 9 9\n", "quote a name"},
        {"1,a\n99999999999999999999,b\n", "a label's id"},
        {"Dear reader,\n", "lists no labels"},
        {"{\"RGBPoints\": []}", "NiiVue"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vxm_report report = {0};
        label_table table = {0};
        assert_int_equal(label_table_read(saved("bad.txt", cases[i][0]), &table, &report),
                         VXM_ERROR_FORMAT);
        assert_non_null(strstr(report.message, "bad.txt"));
        assert_non_null(strstr(report.message, cases[i][1]));
        label_table_free(&table);
    }
}

static const int64_t IDS[] = {0, -3, 1, 5, 7, 8, 9, INT64_MAX};

static label_table organs(void) {
    static const char *const names[] = {"", "liver", "",           "gone", "", "Left_Kidney",
                                        "", "rib 1", "rib 2, left"};
    label_table table = {0};
    for (size_t id = 0; id < COUNT_OF(names); id++) {
        label_entry entry = label_blank((int64_t)id);
        entry.name = names[id];
        assert_int_equal(label_table_add(&table, entry, NULL), VXM_OK);
    }
    return table;
}

/* `expected` has a digit for each of IDS. */
static void assert_shown(palette_recipe recipe, const char *expected) {
    recipe.ids = IDS;
    recipe.count = COUNT_OF(IDS);
    const label_palette *palette = palette_of(recipe);
    char shown[COUNT_OF(IDS) + 1] = "";
    for (size_t i = 0; i < palette->count; i++)
        shown[i] = palette->rgba[i][3] > 0 ? '1' : '0';
    assert_string_equal(shown, expected);
    label_palette_release(palette);
}

static void a_list_picks_labels_by_id_range_and_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "01111111"},
        {"all", "01111111"},
        {"none", "00000000"},
        {"5,7-9", "00011110"},
        {" -5 - -2 , 0,9223372036854775807,", "01000001"},
        {"LIVER,left kidney,gone,2", "00110000"},
        {"rib*", "00001100"},
        {"\"rib 2, left\",1", "00100100"},
    };
    label_table table = organs();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_shown((palette_recipe){.own = &table, .show = cases[i][0]}, cases[i][1]);
    label_table_free(&table);
}

static void a_mask_covers_the_background_too(void **state) {
    (void)state;
    label_table table = organs();
    table.entries[1].opacity = 0;
    assert_shown((palette_recipe){.use = PALETTE_OF_MASK, .own = &table}, "01111111");
    assert_shown((palette_recipe){.use = PALETTE_OF_MASK_OUTSIDE}, "10000000");
    assert_shown((palette_recipe){.use = PALETTE_OF_MASK, .show = "0,5"}, "10010000");
    assert_shown((palette_recipe){.use = PALETTE_OF_MASK_OUTSIDE, .own = &table, .show = "liver"},
                 "11011111");
    label_table_free(&table);
}

static void edits_override_the_list(void **state) {
    (void)state;
    label_table edits = {0};
    for (vxm_choice visible = VXM_CHOICE_OFF; visible <= VXM_CHOICE_ON; visible++) {
        label_entry entry = label_blank(9);
        entry.visible = visible;
        assert_int_equal(label_table_set(&edits, entry, NULL), VXM_OK);
    }
    assert_int_equal(edits.count, 1);
    assert_shown((palette_recipe){.show = "1", .edits = &edits}, "00100010");
    label_table_free(&edits);
}

static void an_unknown_name_is_answered_with_near_ones(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"livre", "near it are liver"},
        {"kidney", "near it are Left_Kidney"},
        {"heart", "it has liver, gone"},
        {"9-7", "runs backward"},
    };
    label_table table = organs();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        vxm_report report = {0};
        const label_palette *palette;
        const palette_recipe recipe = {IDS, 8, 0, "seg.nii", .own = &table, .show = cases[i][0]};
        assert_int_equal(label_palette_create(&recipe, &palette, &report), VXM_ERROR_ARGUMENT);
        assert_non_null(strstr(report.message, cases[i][1]));
    }
    label_table_free(&table);
}

static double color_distance(int64_t one, int64_t other) {
    double a[3], b[3];
    label_default_color(one, a);
    label_default_color(other, b);
    return 255 * hypot(a[0] - b[0], hypot(a[1] - b[1], a[2] - b[2]));
}

static void default_colors_are_bright_and_unlike_their_neighbours(void **state) {
    (void)state;
    for (int64_t one = 1; one <= 16; one++)
        for (int64_t other = 1; other < one; other++)
            assert_true(color_distance(one, other) > 45);
    static const int64_t starts[] = {-500, 1 << 24, INT64_MAX - 1001};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        for (int64_t id = starts[i]; id < starts[i] + 1000; id++) {
            double rgb[3];
            label_default_color(id, rgb);
            assert_true(fmax(rgb[0], fmax(rgb[1], rgb[2])) > 0.5);
            assert_true(color_distance(id, id + 1) > 45);
        }
    }
}

static void assert_segments(const char *fields, int64_t second_id) {
    char text[1024];
    snprintf(text, sizeof text,
             "NRRD0004\ntype: uchar\ndimension: 4\nsizes: 3 1 1 1\nencoding: ascii\n"
             "kinds: list domain domain domain\nSegment0_Name:=ribs\nSegment0_Color:=1 0 0\n"
             "Segment1_Color:=0 0.2 1\nSegment1_Name:=a: ball\nSegment1_NameAutoGenerated:=0\n"
             "%s\n1 1 0\n",
             fields);
    vxm_report report = {0};
    vxm_dataset *dataset;
    assert_ok(vxm_dataset_open(saved("v.nrrd", text), NULL, &dataset, &report), &report);
    assert_int_equal(vxm_dataset_describe(dataset)->content, VXM_CONTENT_LABELS);
    for (int channel = 0; channel < 2; channel++) {
        const label_palette *palette = palette_of((palette_recipe){
            IDS, 8, channel, .own = dataset->source->label_table, .show = "a: ball"});
        const int64_t id = channel ? second_id : 1;
        assert_label(palette, id, channel ? "a: ball" : "ribs", channel ? 0x0033ff : 0xff0000);
        assert_int_equal(label_palette_at(palette, label_palette_find(palette, id)).visible,
                         channel);
        label_palette_release(palette);
    }
    vxm_dataset_destroy(dataset);
}

static void slicers_segments_keep_to_their_layers(void **state) {
    (void)state;
    assert_segments("", 1);
    assert_segments("Segment0_LabelValue:=1\nSegment0_Layer:=0\nSegment1_LabelValue:=5\n"
                    "Segment1_Layer:=1\n",
                    5);
}

static void a_table_in_xml_is_read_as_far_as_it_is_sound(void **state) {
    (void)state;
    static const char xml[] =
        "<CaretExtension><LabelTable><Label Key='5' Red='1' Green='0' Blue='0.2' Alpha='1'>"
        "<![CDATA[a & b]]></Label><Label Key='x'/><Label Key='7'>cut";
    label_table *table = NULL;
    assert_int_equal(label_table_from_xml(xml, sizeof xml, &table, NULL), VXM_OK);
    if (!table) { /* a build without expat */
        skip();
        return;
    }
    assert_int_equal(table->count, 1);
    const label_palette *palette = palette_of((palette_recipe){IDS, 8, .own = table});
    label_table_release(table);
    assert_label(palette, 5, "a & b", 0xff0033);
    label_palette_release(palette);
}

int main(void) {
    enter_scratch_folder();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_table_gives_the_same_labels),
        cmocka_unit_test(tables_give_opacity_and_visibility),
        cmocka_unit_test(a_bad_table_is_explained),
        cmocka_unit_test(a_list_picks_labels_by_id_range_and_name),
        cmocka_unit_test(a_mask_covers_the_background_too),
        cmocka_unit_test(edits_override_the_list),
        cmocka_unit_test(an_unknown_name_is_answered_with_near_ones),
        cmocka_unit_test(default_colors_are_bright_and_unlike_their_neighbours),
        cmocka_unit_test(slicers_segments_keep_to_their_layers),
        cmocka_unit_test(a_table_in_xml_is_read_as_far_as_it_is_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
