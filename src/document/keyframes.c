/* A document's keyframes: the list, its JSON, and how a keyframe's settings go onto a document. */
#include <stdlib.h>

#include "document/document.h"
#include "scene/light_sets.h"
#include "settings/settings.h"

/* ---- The list ---- */

keyframe_list *keyframes_retain(keyframe_list *list) {
    if (list)
        list->references++;
    return list;
}

void keyframes_release(keyframe_list *list) {
    if (!list || --list->references > 0)
        return;
    for (int i = 0; i < list->count; i++)
        vxm_document_destroy(list->keys[i]);
    free(list);
}

vxm_status keyframes_own(keyframe_list **list, vxm_report *report) {
    keyframe_list *shared = *list;
    if (shared && shared->references == 1)
        return VXM_OK;
    keyframe_list *own = keyframes_retain(calloc(1, sizeof *own));
    if (!own)
        return FAIL_OUT_OF_MEMORY(report);
    own->seconds = shared ? shared->seconds : VXM_AUTO;
    own->fps = shared ? shared->fps : VXM_AUTO;
    vxm_status status = VXM_OK;
    for (int i = 0; i < keyframes_count(shared) && status == VXM_OK; i++)
        status = keyframes_insert(own, i, shared->keys[i], report);
    keyframes_release(status == VXM_OK ? shared : own);
    if (status == VXM_OK)
        *list = own;
    return status;
}

/* The files are the document's affair, so a keyframe keeps only enough to tell its layers apart. */
static void forget_files(document_layer *layer) {
    document_share_data(layer, &(document_layer){.source.content = layer->source.content});
    const char *name = text_file_name(layer->path);
    memmove(layer->path, name, strlen(name) + 1);
    layer->look.mask[0] = layer->look.label_colors[0] = '\0';
    layer->source.team = NULL;
}

static vxm_status make_key(const vxm_document *from, vxm_document **key, vxm_report *report) {
    TRY(vxm_document_copy(from, key, report));
    vxm_document_clear_keys(*key);
    free((*key)->panes);
    (*key)->panes = NULL;
    if (environment_is_file(from->view.environment))
        memset((*key)->view.environment, 0, sizeof from->view.environment);
    for (int i = 0; i < from->layer_count; i++)
        forget_files((*key)->layers[i]);
    return VXM_OK;
}

vxm_status keyframes_insert(keyframe_list *list, int index, const vxm_document *key,
                            vxm_report *report) {
    if (list->count == MAX_KEYFRAMES)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "a film has at most %d keyframes; make it in several parts", MAX_KEYFRAMES);
    vxm_document *copy;
    TRY(make_key(key, &copy, report));
    for (int i = list->count++; i > index; i--)
        list->keys[i] = list->keys[i - 1];
    list->keys[index] = copy;
    return VXM_OK;
}

void keyframes_remove(keyframe_list *list, int index) {
    vxm_document_destroy(list->keys[index]);
    for (list->count--; index < list->count; index++)
        list->keys[index] = list->keys[index + 1];
}

const vxm_document *vxm_document_key(const vxm_document *document, int index) {
    const keyframe_list *list = document->keyframes;
    return index >= 0 && index < keyframes_count(list) ? list->keys[index] : NULL;
}

static vxm_status check_index(const vxm_document *document, int index, vxm_report *report) {
    return vxm_document_key(document, index)
               ? VXM_OK
               : FAIL(report, VXM_ERROR_ARGUMENT,
                      "the document has no keyframe %d; it has %d, which count from 0", index,
                      keyframes_count(document->keyframes));
}

void vxm_document_clear_keys(vxm_document *document) {
    keyframes_release(document->keyframes);
    document->keyframes = NULL;
}

/* ---- Adding one ---- */

static bool is_one_file(const char *path, const char *other) {
    return strcmp(path, other) == 0 || is_same_file(path, other);
}

/* The name of a setting that reads the two differently, but for the frame and the level; or NULL.
 */
static const char *difference_in_reading(const document_layer *a, const document_layer *b) {
    const vxm_setting *setting;
    for (size_t i = 0; (setting = vxm_setting_at(i)); i++) {
        if (setting->group != VXM_GROUP_READ || !(setting_flags(setting) & SAVED) ||
            strcmp(setting->name, "frame") == 0 || strcmp(setting->name, "level") == 0)
            continue;
        char one[256], two[256];
        vxm_setting_format(setting, &a->source, one, sizeof one);
        vxm_setting_format(setting, &b->source, two, sizeof two);
        if (strcmp(one, two) != 0)
            return setting->name;
    }
    return !is_one_file(a->look.mask, b->look.mask)                   ? "mask"
           : !is_one_file(a->look.label_colors, b->look.label_colors) ? "label-colors"
                                                                      : NULL;
}

static vxm_status check_same_files(const vxm_document *document, const vxm_document *key,
                                   vxm_report *report) {
    if (key->layer_count != document->layer_count || key->layer_count == 0)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it has %d layers and the film has %d; give every key the same ones, and hide "
                    "a layer with `density=0`",
                    key->layer_count, document->layer_count);
    for (int i = 0; i < key->layer_count; i++) {
        const document_layer *own = document->layers[i], *other = key->layers[i];
        if (!is_one_file(own->path, other->path))
            return FAIL(report, VXM_ERROR_FORMAT,
                        "it shows %.600s where the film shows %.600s; name one file for all keys",
                        other->path, own->path);
        const char *setting = difference_in_reading(own, other);
        if (setting)
            return FAIL(report, VXM_ERROR_FORMAT,
                        "its `%s` for %.600s is not the film's, and that cannot be blended; give "
                        "every key the same",
                        setting, own->path);
        TRY(layer_check(other, report));
    }
    const char *own = document->view.environment, *other = key->view.environment;
    if ((environment_is_file(own) || environment_is_file(other)) && !is_one_file(own, other))
        return FAIL(
            report, VXM_ERROR_FORMAT,
            "its `environment` is not the film's; where that is a file, give every key the same");
    return settings_check(VXM_GROUP_SCENE, &key->view, report);
}

vxm_status vxm_document_add_key(vxm_document *document, const vxm_document *key,
                                vxm_report *report) {
    TRY(check_same_files(document, key, report));
    TRY(keyframes_own(&document->keyframes, report));
    return keyframes_insert(document->keyframes, document->keyframes->count, key, report);
}

vxm_status vxm_document_replace_key(vxm_document *document, int index, const vxm_document *key,
                                    vxm_report *report) {
    TRY(check_index(document, index, report));
    TRY(check_same_files(document, key, report));
    TRY(keyframes_own(&document->keyframes, report));
    vxm_document **place = &document->keyframes->keys[index], *made;
    TRY(make_key(key, &made, report));
    vxm_document_destroy(*place);
    *place = made;
    return VXM_OK;
}

/* ---- Onto a document ---- */

static bool is_counterpart(const document_layer *own, const document_layer *keyed) {
    return strcmp(text_file_name(own->path), keyed->path) == 0 &&
           (own->source.channel == keyed->source.channel || *keyed->look.channels);
}

/* Layers may have come and gone since the keyframe was made, or been given other files. */
static const document_layer *find_counterpart(const vxm_document *document, int index,
                                              const vxm_document *key) {
    const document_layer *own = document->layers[index];
    if (index < key->layer_count && is_counterpart(own, key->layers[index]))
        return key->layers[index];
    for (int i = 0; i < key->layer_count; i++)
        if (is_counterpart(own, key->layers[i]))
            return key->layers[i];
    return key->layer_count == document->layer_count ? key->layers[index] : NULL;
}

void layer_take_look(document_layer *layer, const vxm_layer *look, label_table *edits) {
    vxm_layer taken = *look;
    memcpy(taken.channels, layer->look.channels, sizeof taken.channels);
    memcpy(taken.mask, layer->look.mask, sizeof taken.mask);
    memcpy(taken.label_colors, layer->look.label_colors, sizeof taken.label_colors);
    taken.labels = layer->look.labels;
    if (*look->channels) /* it has a list of colours, which reading has shared out */
        memcpy(taken.color, layer->look.color, sizeof taken.color);
    if (layer->data.volume && !layer->data.volume->labels)
        taken.show[0] = '\0'; /* which would have it read again, as labels */
    layer->look = taken;
    layer->transfer_name[0] = '\0';
    label_table_retain(edits);
    label_table_release(layer->edits);
    layer->edits = edits;
}

void document_take_key_view(vxm_document *document, const vxm_scene *view) {
    vxm_scene taken = *view;
    memcpy(taken.size, document->view.size, sizeof taken.size);
    if (environment_is_file(document->view.environment))
        memcpy(taken.environment, document->view.environment, sizeof taken.environment);
    document->view = taken;
}

vxm_status vxm_document_copy_at_key(const vxm_document *document, int index, vxm_document **copy,
                                    vxm_report *report) {
    *copy = NULL;
    TRY(check_index(document, index, report));
    const vxm_document *key = document->keyframes->keys[index];
    TRY(vxm_document_copy(document, copy, report));
    vxm_document_clear_keys(*copy);
    document_take_key_view(*copy, &key->view);
    for (int i = 0; i < document->layer_count; i++) {
        const document_layer *keyed = find_counterpart(document, i, key);
        if (keyed) {
            layer_take_look((*copy)->layers[i], &keyed->look, keyed->edits);
            (*copy)->layers[i]->source.frame = keyed->source.frame;
        }
    }
    annotations_free(&(*copy)->annotations);
    const vxm_status status = annotations_copy(&key->annotations, &(*copy)->annotations, report);
    if (status != VXM_OK) {
        vxm_document_destroy(*copy);
        *copy = NULL;
    }
    return status;
}

/* ---- JSON: each keyframe is a scene of its own ---- */

static json_object *key_to_json(const vxm_document *key) {
    char *text = NULL;
    json_object *scene = NULL;
    if (document_to_json(key, &text, NULL) == VXM_OK)
        json_parse(text, &scene, NULL);
    free(text);
    return scene;
}

json_object *keyframes_to_json(const keyframe_list *list) {
    json_object *film = json_object_new_object(), *keys = json_object_new_array();
    if (!isnan(list->seconds))
        film = json_with(film, "seconds", json_new_number(list->seconds));
    if (!isnan(list->fps))
        film = json_with(film, "fps", json_new_number(list->fps));
    for (int i = 0; i < list->count; i++)
        keys = json_with_item(keys, key_to_json(list->keys[i]));
    return json_with(film, "keys", keys);
}

static vxm_status read_key(json_object *scene, const char *folder, keyframe_list *list,
                           vxm_report *report) {
    if (json_object_object_get_ex(scene, "film", NULL))
        return FAIL(report, VXM_ERROR_FORMAT, "a keyframe has no \"film\" of its own; remove it");
    const char *text = json_object_to_json_string(scene);
    if (!text)
        return FAIL_OUT_OF_MEMORY(report);
    vxm_document *key;
    int version;
    TRY(vxm_document_create(&key, report));
    vxm_status status = document_from_json(text, folder, key, &version, report);
    if (status == VXM_OK)
        status = keyframes_insert(list, list->count, key, report);
    vxm_document_destroy(key);
    return status;
}

static bool read_pace(const char *name, json_object *value, keyframe_list *list) {
    const double number = json_number(value);
    if (strcmp(name, "seconds") == 0 && number > 0 && isfinite(number))
        list->seconds = number;
    else if (strcmp(name, "fps") == 0 && number >= MIN_FPS && number <= MAX_FPS)
        list->fps = number;
    else
        return strcmp(name, "keys") == 0;
    return true;
}

vxm_status keyframes_from_json(json_object *film, const char *folder, keyframe_list **list,
                               vxm_report *report) {
    TRY(keyframes_own(list, report));
    json_object *keys = json_member(film, "keys", json_type_array);
    bool valid = keys != NULL;
    if (keys) {
        json_object_object_foreach(film, name, value) {
            valid &= read_pace(name, value, *list);
        }
    }
    if (!valid)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "\"film\" must hold \"keys\", a list of scenes, and may hold \"seconds\" above "
                    "0 and \"fps\" from %g to %g",
                    MIN_FPS, MAX_FPS);
    for (size_t i = 0; i < json_length(keys); i++) {
        char subject[32];
        snprintf(subject, sizeof subject, "keyframe %zu", i + 1);
        TRY(report_about(report, read_key(json_item(keys, i), folder, *list, report), subject));
    }
    return VXM_OK;
}
