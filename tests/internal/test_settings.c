/* Each kind of setting goes to JSON and back exactly, and blends as between keyframes. */
#include <stdlib.h>

#include "settings/settings.h"
#include "support.h"

static vxm_scene scene_of(const char *flags) {
    vxm_scene scene = vxm_default_scene();
    apply_flags(flags, NULL, &scene, NULL);
    return scene;
}

static void assert_same(const vxm_scene *scene, const vxm_scene *expected) {
    const vxm_setting *setting;
    for (size_t i = 0; (setting = vxm_setting_at(i)); i++) {
        char texts[2][512];
        if (setting->group != VXM_GROUP_SCENE)
            continue;
        vxm_setting_format(setting, scene, texts[0], sizeof texts[0]);
        vxm_setting_format(setting, expected, texts[1], sizeof texts[1]);
        assert_string_equal(texts[0], texts[1]);
    }
}

static vxm_scene blended(const char *from, const char *to, double fraction) {
    const vxm_scene start = scene_of(from), end = scene_of(to);
    vxm_scene scene, checked;
    settings_blend(VXM_GROUP_SCENE, &start, &end, fraction, &scene);
    assert_int_equal(settings_import(VXM_GROUP_SCENE, &scene, &checked, NULL), VXM_OK);
    return scene;
}

static void assert_blend(const char *from, const char *to, double fraction, const char *expected) {
    const vxm_scene scene = blended(from, to, fraction), wanted = scene_of(expected);
    assert_same(&scene, &wanted);
}

static const char STYLED[] =
    "size=33x17 background=0.1/0.2/0.30000000000000004/0.5 mode=iso iso=-1e-300 axes=on "
    "range=0.1,123456789.12345679 clip=1,0,0,9.5/0,1,1,17 tf=lab,10:#2040ff:0,60:0.9/0.8/0.1:0.7";

static void json_reads_back_exactly(void **state) {
    (void)state;
    const vxm_scene scene = scene_of(STYLED);
    vxm_scene again = scene_of("zoom=2 ortho=on");
    const vxm_setting *setting;
    for (size_t i = 0; (setting = vxm_setting_at(i)); i++) {
        if (setting->group != VXM_GROUP_SCENE)
            continue;
        char *text = json_write(
            json_with_item(json_object_new_array(), setting_to_json(setting, &scene)), true);
        json_object *list;
        assert_int_equal(json_parse(text, &list, NULL), VXM_OK);
        assert_int_equal(setting_from_json(setting, &again, json_item(list, 0), "", NULL), VXM_OK);
        json_object_put(list);
        free(text);
    }
    assert_same(&again, &scene);
}

static void the_ends_of_a_blend_are_the_keyframes(void **state) {
    (void)state;
    assert_blend(STYLED, "azimuth=725", 0, STYLED);
    assert_blend(STYLED, "azimuth=725", 1, "azimuth=725");
}

static void numbers_colours_and_planes_move_evenly(void **state) {
    (void)state;
    assert_blend("size=10x20 range=0,8 background=black clip=1,0,0,0 target=0,0,4",
                 "size=21x40 range=4,16 background=white clip=0,1,0,8 target=8,4,0", 0.25,
                 "size=13x25 range=1,10 background=0.25/0.25/0.25 clip=0.75,0.25,0,2 target=2,1,3");
}

static void angles_go_the_short_way_and_the_zoom_by_ratio(void **state) {
    (void)state;
    assert_blend("azimuth=350 key-azimuth=170 zoom=1", "azimuth=30 key-azimuth=-150 zoom=16", 0.5,
                 "azimuth=370 key-azimuth=-170 zoom=4");
}

static void the_rest_changes_half_way(void **state) {
    (void)state;
    const char *from = "mode=mip fov=20 clip=1,0,0,1", *to = "axes=on zoom=3 tf=gray";
    assert_blend(from, to, 0.49, from);
    assert_blend(from, to, 0.5, to);
    assert_blend("clip=1,0,0,1", "clip=-1,0,0,1", 0.5, "clip=-1,0,0,1"); /* the mean is no plane */
}

static void a_transfer_function_moves_without_a_jump(void **state) {
    (void)state;
    assert_blend("tf=0:black:0,40:white:1", "tf=20:white:0.5,80:white:0", 0.5,
                 "tf=10:0.5/0.5/0.5:0.25,60:white:0.5");
    const char *few = "tf=0:black:0,100:white:1";
    const char *many = "tf=0:#ff0000:0,30:#00ff00:0.9,60:#0000ff:0.1,80:white:0.3,100:black:0";
    const vxm_scene ends[] = {scene_of(few), scene_of(many)};
    for (int end = 0; end < 2; end++) {
        const vxm_scene near = blended(few, many, end ? 1 - 1e-6 : 1e-6);
        assert_int_equal(near.transfer.color_count, 5);
        for (int x = 1; x < 100; x += 7) {
            double found[4], expected[4];
            vxm_transfer_evaluate(&near.transfer, x, found);
            vxm_transfer_evaluate(&ends[end].transfer, x, expected);
            for (int i = 0; i < 4; i++)
                assert_float_equal(found[i], expected[i], 1e-4);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_reads_back_exactly),
        cmocka_unit_test(the_ends_of_a_blend_are_the_keyframes),
        cmocka_unit_test(numbers_colours_and_planes_move_evenly),
        cmocka_unit_test(angles_go_the_short_way_and_the_zoom_by_ratio),
        cmocka_unit_test(the_rest_changes_half_way),
        cmocka_unit_test(a_transfer_function_moves_without_a_jump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
