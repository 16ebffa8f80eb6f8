#include "cli/surprises.h"

#include "base/numbers.h"
#include "base/report.h"
#include "base/views.h"
#include "cli/usage.h"

/* Why a flag changes nothing in a layer that has been read, or NULL if it does. */
static const char *why_idle(const char *name, vxm_document *document, int layer) {
    const vxm_scene *view = vxm_document_view(document);
    const vxm_layer *look = vxm_document_layer(document, layer);
    const vxm_content content = vxm_volume_describe(vxm_document_volume(document, layer))->content;
    const bool is_labels = content == VXM_CONTENT_LABELS;
    const bool is_projected = is_projection(view->mode);
    bool is_traced = view->mode == VXM_PATH, is_cinematic = false;
    for (int i = 0; i < vxm_document_layer_count(document); i++)
        is_cinematic |= vxm_document_layer(document, i)->look == VXM_LOOK_CINEMATIC;
    is_traced |= is_cinematic && view->mode == VXM_COMPOSITE;
    const struct {
        const char *names;
        bool is_idle;
        const char *why;
    } cases[] = {
        {" tf range log-scale iso color noise-floor face-range ", is_labels,
         "on labels; `label-colors` colours them"},
        {" look ", is_labels && !is_cinematic, "on labels, unless it is cinematic"},
        {" look ", is_cinematic && !is_traced, "beside this `mode`"},
        {" show label-finish ", !is_labels, "unless the file is read as labels"},
        {" label-colors ", !is_labels && !*look->mask, "unless the file is read as labels"},
        {" mask-labels mask-out ", !*look->mask, "without `mask`"},
        {" iso ", view->mode != VXM_ISO, "without `mode=iso`"},
        {" samples bounces seed exposure denoise stratify environment environment-turn key-size "
         "key-color sky-color roughness gloss label-finish ground ground-level aperture focus ",
         !is_traced, "without `mode=path`"},
        {" key-azimuth key-elevation key-light key-size key-color ",
         is_traced && is_panorama(view->environment),
         "beside a panorama, which has its own lights"},
        {" ground-level ", view->ground != VXM_CHOICE_ON && !is_cinematic, "without `ground`"},
        {" ground ", view->ground == VXM_CHOICE_ON && is_opaque_black(view->background),
         "on a black `background`"},
        {" focus ", view->aperture == 0, "without `aperture`"},
        {" key-azimuth key-elevation key-light sky-light ",
         !is_traced && view->shade != VXM_SHADE_SOFT, "without `shade=soft` or `mode=path`"},
        {" ray-cache ", vxm_document_layer_count(document) > 1 || is_labels || *look->mask,
         "on layers, whose state is always kept there"},
        {" look ", look->transfer.opacity_count > 0 && !is_cinematic,
         "beside a `tf` that has opacities"},
        {" clip-out ", view->clip.count == 0, "without `clip`"},
        {" cut-face face-range flat-faces noise-floor ", is_projected,
         "on a projection or a slice"},
        {" shade ambient diffuse specular specular-power ", is_projected,
         "on a projection or a slice"},
        {" cutout ", view->cutaway > VXM_CUTAWAY_NONE, "beside `cutaway`"},
        {" up ",
         view->view != VXM_VIEW_AUTO && view->up != VXM_AXIS_Z && view->up != VXM_AXIS_MINUS_Z,
         "beside `view`, unless it is -z; try `roll`"},
        {" face-range ", view->cut_face == VXM_CUT_FACE_LIT, "without `cut-face`"},
        {" flat-faces noise-floor ", view->shade == VXM_SHADE_NONE && !is_traced,
         "with `shade=none`"},
        {" see-through ", !is_projected, "except on a projection or a slice"},
        {" scale-bar-length ", !view->scale_bar, "without `scale-bar`"},
        {" color-bar-title ", !view->color_bar, "without `color-bar`"},
        {" name ", !view->legend && !view->color_bar, "on the picture without `legend`"},
        {" lit ", is_projected, "on a projection"},
    };
    char word[40];
    text_builder text = text_begin(word, sizeof word);
    text_append(&text, " %s ", name);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (cases[i].is_idle && strstr(cases[i].names, word))
            return cases[i].why;
    return NULL;
}

/* A flag is idle if it is so in every layer of its file. */
static void note_if_idle(const arguments *given, const setting_flag *flag, vxm_report *report) {
    const char *why = NULL, *path = flag->file < 0 ? NULL : given->files[flag->file].path;
    if (!path || path == given->scene_file)
        path = vxm_document_path(given->document, 0);
    for (int layer = 0; layer < vxm_document_layer_count(given->document); layer++)
        if (strcmp(vxm_document_path(given->document, layer), path) == 0 &&
            !(why = why_idle(flag->setting->name, given->document, layer)))
            return;
    if (why)
        report_note(report, "%s: `%s` has no effect %s", path, flag->setting->name, why);
}

void note_surprises(const arguments *given, vxm_report *report) {
    for (int i = 0; i < given->flag_count; i++) {
        const setting_flag *flag = &given->flags[i];
        note_if_idle(given, flag, report);
        for (int j = 0; j < given->flag_count && strcmp(flag->setting->name, "channel") == 0; j++)
            if (strcmp(given->flags[j].setting->name, "channels") == 0 &&
                max_int(given->flags[j].file, 0) == max_int(flag->file, 0))
                report_note(report, "`channel` has no effect beside `channels`");
    }
    int slices = 0, scalars = 0;
    for (int layer = 0; layer < vxm_document_layer_count(given->document); layer++) {
        const vxm_volume_info *info =
            vxm_volume_describe(vxm_document_volume(given->document, layer));
        slices += info->dims[2] == 1;
        scalars += info->content == VXM_CONTENT_SCALAR &&
                   vxm_document_layer(given->document, layer)->visible;
    }
    if (given->file_count > 1 && slices >= given->file_count)
        report_note(report, "each file is one slice, and a layer of its own; to stack them, name "
                            "their folder");
    const vxm_scene *view = vxm_document_view(given->document);
    if (view->color_bar && scalars == 0)
        report_note(report, "`color-bar` has no effect, as no scalar layer shows; try `legend`");
    if (flag_is_given(given, "dpi") && given->output && vxm_is_video_path(given->output))
        report_note(report, "a video records no `dpi`, which has no effect but on sizes");
    if (given->film.turntable && !given->film.keys && given->scene_file && !view->fit &&
        !isnan(view->zoom))
        report_note(report, "the scene fixes the camera; to keep everything in view all the way "
                            "round, add --fit");
}

void note_if_nothing_is_cut(const arguments *given, const vxm_document *resolved,
                            vxm_report *report) {
    const vxm_scene *view = vxm_document_view((vxm_document *)resolved); /* only to read it */
    bool has_cuts = view->clip.count > 0 || view->slab > 0;
    for (int i = 0; i < 6; i++)
        has_cuts |= view->crop[i] != i % 2 || view->cutout[i] != 0;
    if (!has_cuts && !is_projection(view->mode) && flag_is_given(given, "cut-face"))
        report_note(report, "`cut-face` has no effect without a cut; try `cutaway`");
}
