#include "render/renderer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/machine.h"
#include "document/document.h"
#include "figure/overlay.h"
#include "image/image.h"
#include "render/choice.h"
#include "render/denoise.h"
#include "render/detail.h"
#include "scene/cinematic.h"
#include "scene/space.h"
#include "settings/settings.h"

/* ---- Choosing the device --------------------------------------------------------------------- */

static void stop_device(voxel_cache *cache) {
    cache_clear(cache);
    if (cache->device)
        cache->device->ops->destroy(cache->device);
}

/* Loads the volumes if they fit at once, unless they are read on demand. `wanted` may have no
 * layers. */
static vxm_status load_volumes(voxel_cache *cache, picture wanted, vxm_report *report) {
    if (wanted.layer_count == 0 || picture_is_on_demand(wanted))
        return VXM_OK;
    field_source fields[MAX_FIELDS];
    cached_volume *entries[MAX_FIELDS];
    brick_grid grid;
    const int count = list_fields(wanted, fields, &(int){0});
    TRY(cache_admit(cache, wanted, fields, count, &grid, entries, report));
    for (int i = 0; i < count && grid.count == 1; i++)
        TRY(cache_fetch(cache, entries[i], 0, &(brick_slot *){NULL}, report));
    return VXM_OK;
}

/* Replaces any device. A failure changes nothing. */
static vxm_status start_device(vxm_renderer *renderer, const backend_ops *ops, picture wanted,
                               vxm_report *report) {
    voxel_cache cache = {.is_for_one_picture = renderer->options.only_scene != NULL,
                         .host_share = renderer->cache.host_share};
    vxm_status status = ops->create(&renderer->options, &cache.device, report);
    if (status == VXM_OK)
        status = load_volumes(&cache, wanted, report);
    stop_device(status == VXM_OK ? &renderer->cache : &cache);
    TRY(status);
    renderer->cache = cache;
    for (int i = 0; i < MAX_FIELDS; i++)
        renderer->tables[i].is_new = true;
    renderer->environment.is_new = true;
    memcpy(renderer->device_name, cache.device->name, sizeof renderer->device_name);
    return VXM_OK;
}

static vxm_status start_cpu_because(const char *reason, vxm_renderer *renderer, picture wanted,
                                    vxm_report *report) {
    if (!renderer->cache.device || vxm_renderer_backend(renderer) != VXM_BACKEND_CPU)
        TRY(start_device(renderer, &CPU_BACKEND, wanted, report));
    report_note(report, "rendering on the CPU (%s): %.*s", renderer->device_name,
                (int)strcspn(reason, ";"), reason); /* the remedy after it is no longer needed */
    return VXM_OK;
}

static vxm_status start_gpu_or_cpu(vxm_renderer *renderer, picture wanted, vxm_report *report) {
    report_part part;
    vxm_report *attempt = report_part_begin(&part, report, "uploading", 0, 1);
    const vxm_status status = start_device(renderer, &GPU_BACKEND, wanted, attempt);
    if (status != VXM_OK && status != VXM_CANCELLED)
        return start_cpu_because(attempt->message, renderer, wanted, report);
    if (status == VXM_OK)
        report_note(report, "rendering on the GPU (%s): it is the quicker here",
                    renderer->device_name);
    return report_part_end(&part, status);
}

static vxm_status foresee(vxm_renderer *renderer, picture wanted, forecast *times,
                          vxm_report *report) {
    *times = forecast_for(wanted, &renderer->options);
    if (!times->wants_trial)
        return VXM_OK;
    double seconds = 0;
    TRY(renderer_run(renderer, wanted, 0, 1, (film_target){.trial_seconds = &seconds}, report));
    renderer->passes_done = 0;
    forecast_take_trial(times, seconds * view_passes(wanted.view));
    return VXM_OK;
}

/* For a renderer that is undecided, and has the CPU meanwhile. */
static vxm_status decide(vxm_renderer *renderer, picture wanted, vxm_report *report) {
    forecast times;
    void *kept;
    picture detailed = wanted;
    vxm_status status = picture_in_detail(&detailed, NULL, INFINITY, &kept, report);
    if (status == VXM_OK)
        status = foresee(renderer, detailed, &times, report);
    free(kept);
    TRY(status);
    renderer->is_undecided = false;
    return cpu_finishes_sooner(&times)
               ? start_cpu_because("it will finish this picture before a GPU could start", renderer,
                                   wanted, report)
               : start_gpu_or_cpu(renderer, wanted, report);
}

static vxm_status choose_device(vxm_renderer *renderer, picture wanted, vxm_report *report) {
    const vxm_renderer_options *options = &renderer->options;
    if (options->backend != VXM_BACKEND_AUTO)
        return start_device(renderer,
                            options->backend == VXM_BACKEND_GPU ? &GPU_BACKEND : &CPU_BACKEND,
                            wanted, report);
    renderer->is_undecided = options->only_scene && GPU_BACKEND.destroy; /* which needs CUDA */
    if (!renderer->is_undecided)
        return start_gpu_or_cpu(renderer, wanted, report);
    TRY(start_device(renderer, &CPU_BACKEND, (picture){0}, report));
    return wanted.layer_count > 0 ? decide(renderer, wanted, report) : VXM_OK;
}

vxm_status vxm_probe_device(const vxm_renderer_options *options, char *name, size_t name_size,
                            vxm_report *report) {
    vxm_renderer_options checked;
    TRY(settings_import(VXM_GROUP_RENDERER, options, &checked, report));
    char device[DEVICE_NAME_SIZE];
    if (checked.backend == VXM_BACKEND_GPU)
        TRY(GPU_BACKEND.probe(&checked, device, report));
    else if (checked.backend == VXM_BACKEND_CPU ||
             GPU_BACKEND.probe(&checked, device, NULL) != VXM_OK)
        TRY(CPU_BACKEND.probe(&checked, device, report));
    snprintf(name, name_size, "%s", device);
    return VXM_OK;
}

/* ---- Renderers ------------------------------------------------------------------------------- */

static vxm_status choose_first_device(vxm_renderer *renderer, const vxm_volume *volume,
                                      vxm_report *report) {
    scene_layer layer = {volume, .density = 1};
    scene_view view = {.step = 1};
    report_part quiet; /* the notes come when it is rendered */
    report_part_begin(&quiet, report, NULL, 0, 1)->note = NULL;
    if (volume && renderer->options.only_scene && renderer->options.backend == VXM_BACKEND_AUTO)
        TRY(report_part_end(&quiet, scene_import(renderer->options.only_scene, volume, &layer,
                                                 &view, &quiet.inner)));
    else if (volume)
        view.space = place_layers(&layer, 1);
    return choose_device(renderer, (picture){&layer, volume != NULL, &view}, report);
}

vxm_status vxm_renderer_create(const vxm_volume *volume, const vxm_renderer_options *options,
                               vxm_renderer **renderer, vxm_report *report) {
    *renderer = NULL;
    vxm_renderer *created = calloc(1, sizeof *created);
    if (!created)
        return FAIL_OUT_OF_MEMORY(report);
    vxm_status status = settings_import(VXM_GROUP_RENDERER, options, &created->options, report);
    if (status == VXM_OK)
        status = choose_first_device(created, volume, report);
    created->process = getpid();
    if (status != VXM_OK) {
        vxm_renderer_destroy(created);
        return status;
    }
    created->volume = volume ? volume_retain(volume) : NULL;
    *renderer = created;
    return VXM_OK;
}

void vxm_renderer_destroy(vxm_renderer *renderer) {
    if (!renderer)
        return;
    /* After a fork, what is on the GPU is the parent's to free. */
    if (renderer->process == getpid() || vxm_renderer_backend(renderer) == VXM_BACKEND_CPU)
        stop_device(&renderer->cache);
    for (int i = 0; i < MAX_FIELDS; i++)
        table_free(&renderer->tables[i]);
    helper_stop(&renderer->denoiser);
    free(renderer->environment.map);
    deferred_free(&renderer->deferred);
    vxm_volume_destroy(renderer->volume);
    free(renderer);
}

vxm_backend vxm_renderer_backend(const vxm_renderer *renderer) {
    return renderer->cache.device->ops->kind;
}

const char *vxm_renderer_device(const vxm_renderer *renderer) {
    return renderer->device_name;
}

bool vxm_renderer_streams(const vxm_renderer *renderer) {
    for (const cached_volume *entry = renderer->cache.newest; entry; entry = entry->older)
        if (entry->last_call == renderer->cache.call && entry->layout.slots < entry->layout.count)
            return true;
    return false;
}

uint64_t vxm_renderer_bytes_loaded(const vxm_renderer *renderer) {
    return renderer->cache.bytes_loaded;
}

/* ---- Rendering layers ------------------------------------------------------------------------ */

vxm_status renderer_check_process(const vxm_renderer *renderer, vxm_report *report) {
    if (renderer->process == getpid())
        return VXM_OK;
    return FAIL(report, VXM_ERROR_UNAVAILABLE,
                "this renderer belongs to the process that this one was forked from; create "
                "another after the fork");
}

/* Light in bricks is coarser, so an automatic renderer takes the CPU if that holds the whole. */
static vxm_status check_may_defer(const vxm_renderer *renderer, picture wanted,
                                  vxm_report *report) {
    const char *light = wanted.view->mode == VXM_PATH ? "`mode=path`" : "`shade=soft`";
    if (wanted.layers->volume->team.size > 1)
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    "%s needs the whole volume, and this one is shared among processes; use "
                    "`shade=phong` with another mode",
                    light);
    bool suits_cpu = renderer->options.backend == VXM_BACKEND_AUTO &&
                     vxm_renderer_backend(renderer) == VXM_BACKEND_GPU;
    for (int i = 0; i < wanted.layer_count; i++)
        suits_cpu &= !vxm_volume_is_paged(wanted.layers[i].volume);
    return suits_cpu ? FAIL(report, VXM_ERROR_MEMORY,
                            "%s is best with the whole volume at once, and this one is too large "
                            "for the GPU; use "
                            "`backend=cpu`, or `backend=gpu` for coarser light",
                            light)
                     : VXM_OK;
}

static const char *why_all_is_cut(const scene_view *view) {
    if (view->clip.count > 0)
        return "after `crop` and `clip`; a plane A,B,C,D keeps the points of the world where "
               "Ax + By + Cz is at most D";
    if (view->mode == VXM_SLICE || view->slab > 0)
        return "in the plane through `target`, which is a point of the world; voxmarch info "
               "prints the bounds";
    return "after `crop`, which keeps a box, and `cutout`, which removes one";
}

static vxm_status prepare_paths(vxm_renderer *renderer, picture wanted, march_frame *frame,
                                vxm_report *report) {
    const scene_view *view = wanted.view;
    backend *device = renderer->cache.device;
    baked_environment *environment = &renderer->environment;
    const bool is_physical = paths_are_physical(wanted.layers, wanted.layer_count, view);
    if (is_physical) {
        TRY(environment_update(environment, *view->environment ? view->environment : "none",
                               report));
        if (environment->is_new && device->ops->set_environment)
            TRY(device->ops->set_environment(device, environment->map, report));
        environment->is_new = false;
    }
    describe_studio(view, is_physical ? environment : NULL, frame);
    if (!view_denoises(view) || renderer->lacks_denoiser)
        return VXM_OK;
    vxm_report starting = {0};
    frame->film.has_guides =
        denoiser_start(&renderer->denoiser, device->threads, &starting) == VXM_OK;
    renderer->lacks_denoiser = !frame->film.has_guides;
    if (renderer->lacks_denoiser)
        report_note(report, "%s", starting.message);
    return VXM_OK;
}

vxm_status renderer_begin_pass(vxm_renderer *renderer, picture wanted, film_stage stage,
                               render_pass *pass, vxm_report *report) {
    const scene_view *view = wanted.view;
    field_source fields[MAX_FIELDS];
    march_frame *frame = &pass->frame;
    TRY(describe_frame(wanted, fields, pass->layers, frame, report));
    frame->film.stage = stage;
    frame->style.placed |= stage != LIT_AT_ONCE; /* only the general kernels defer */
    if (stage & GATHERS)                         /* even if every layer glows */
        frame->style.lighting = LIGHT_SOFT;
    if (view->mode == VXM_PATH)
        TRY(prepare_paths(renderer, wanted, frame, report));
    pass->cache = &renderer->cache;
    pass->view = view;
    pass->team = &wanted.layers->volume->team;
    pass->tables = renderer->tables;
    pass->denoiser = &renderer->denoiser;
    pass->plain = renderer->options.plain;
    frame->style.exact = renderer->options.exact || renderer->options.plain;
    if (frame->style.exact)
        frame->light.group_weight = 0;
    TRY(cache_admit(pass->cache, wanted, fields, frame->field_count, &pass->grid, pass->entries,
                    report));

    backend *device = pass->cache->device;
    device->is_for_one_picture =
        pass->cache->is_for_one_picture || renderer->matches_single_pictures;
    for (int i = 0; i < frame->field_count; i++) {
        baked_table *table = &renderer->tables[i];
        TRY(describe_field(fields, i, view, pass->entries[i]->fetch, table, frame, report));
        if (table->is_new && table->entries && device->ops->set_table)
            TRY(device->ops->set_table(device, i, table, report));
        table->is_new = false;
    }
    const bool all_is_cut = cuts_leave_nothing(&pass->frame.bounds);
    if (all_is_cut && !renderer->all_is_cut)
        report_note(report, "nothing of the volume is left %s", why_all_is_cut(view));
    renderer->all_is_cut = all_is_cut;
    return VXM_OK;
}

static vxm_status run_passes(vxm_renderer *renderer, picture wanted, int first, int end,
                             film_target target, vxm_report *report) {
    const scene_view *view = wanted.view;
    const int passes = view_passes(view), pixels = view->size[0] * view->size[1];
    const bool follows = first == renderer->passes_done && pixels == renderer->pixels_summed;
    if (first >= end || end > passes || (first != 0 && !follows))
        return FAIL(
            report, VXM_ERROR_ARGUMENT,
            "passes %d up to %d do not follow the %d of %d that are done; start again from 0",
            first, end, renderer->passes_done, passes);
    render_pass work;
    TRY(renderer_begin_pass(renderer, wanted, LIT_AT_ONCE, &work, report));
    renderer->passes_done = 0; /* until they are all there */
    if (work.grid.whole ||
        !(work.frame.style.mode & SCATTERS || work.frame.style.lighting == LIGHT_SOFT)) {
        TRY(passes_add(&work, first, end, target, report));
    } else {
        TRY(check_may_defer(renderer, wanted, report));
        TRY(deferred_run(renderer, wanted, first, end, target, report));
    }
    renderer->passes_done = end;
    renderer->pixels_summed = pixels;
    return VXM_OK;
}

vxm_status renderer_run(vxm_renderer *renderer, picture wanted, int first, int end,
                        film_target target, vxm_report *report) {
    void *kept;
    vxm_status status = picture_in_detail(&wanted, renderer->detail_view,
                                          renderer->cache.device->room, &kept, report);
    if (status == VXM_OK)
        status = run_passes(renderer, wanted, first, end, target, report);
    free(kept);
    return status;
}

static bool may_move_to_cpu(const vxm_renderer *renderer, picture wanted, vxm_status status) {
    const bool cpu_may_do = status == VXM_ERROR_MEMORY || (status == VXM_ERROR_UNAVAILABLE &&
                                                           wanted.layers->volume->team.size <= 1);
    return cpu_may_do && renderer->options.backend == VXM_BACKEND_AUTO &&
           vxm_renderer_backend(renderer) == VXM_BACKEND_GPU;
}

vxm_status renderer_prepare(vxm_renderer *renderer, picture wanted, vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    if (renderer->is_undecided)
        return decide(renderer, wanted, report);
    vxm_report own = {0};
    report = report ? report : &own;
    const vxm_status status = load_volumes(&renderer->cache, wanted, report);
    return may_move_to_cpu(renderer, wanted, status)
               ? start_cpu_because(report->message, renderer, wanted, report)
               : status;
}

vxm_status renderer_refine(vxm_renderer *renderer, picture wanted, int first, int end,
                           vxm_image **image, vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    if (renderer->is_undecided)
        TRY(decide(renderer, wanted, report));
    TRY(image_resize(image, wanted.view->size[0], wanted.view->size[1], report));
    const film_target target = {.pixels = (uint32_t *)(*image)->pixels.bytes};
    vxm_report own = {0};
    report = report ? report : &own;
    const vxm_status status = renderer_run(renderer, wanted, first, end, target, report);
    if (first > 0 || !may_move_to_cpu(renderer, wanted, status))
        return status;
    TRY(start_cpu_because(report->message, renderer, wanted, report));
    return renderer_run(renderer, wanted, first, end, target, report);
}

vxm_status renderer_render(vxm_renderer *renderer, picture wanted, vxm_image **image,
                           vxm_report *report) {
    TRY(renderer_refine(renderer, wanted, 0, view_passes(wanted.view), image, report));
    for (int i = 0; i < wanted.layer_count; i++)
        TRY(buffer_check_file(&wanted.layers[i].volume->levels, report));
    return overlay_draw(wanted.layers, wanted.layer_count, wanted.view, *image, report);
}

/* ---- A vxm_scene is a view and one layer ----------------------------------------------------- */

static vxm_status import_scene(const vxm_renderer *renderer, const vxm_scene *scene,
                               scene_layer *layer, scene_view *view, vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    if (!renderer->volume)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "this renderer was made with no volume, so it renders only documents");
    return scene_import(scene, renderer->volume, layer, view, report);
}

vxm_status vxm_refine(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                      vxm_image **image, vxm_report *report) {
    scene_layer layer;
    scene_view view;
    TRY(import_scene(renderer, scene, &layer, &view, report));
    return renderer_refine(renderer, (picture){&layer, 1, &view}, first, end, image, report);
}

vxm_status vxm_refine_gl(vxm_renderer *renderer, const vxm_scene *scene, int first, int end,
                         vxm_gl_buffer *shared, vxm_report *report) {
    scene_layer layer;
    scene_view view;
    TRY(import_scene(renderer, scene, &layer, &view, report));
    return renderer_refine_gl(renderer, (picture){&layer, 1, &view}, first, end, shared, report);
}

vxm_status vxm_render(vxm_renderer *renderer, const vxm_scene *scene, vxm_image **image,
                      vxm_report *report) {
    scene_layer layer;
    scene_view view;
    TRY(import_scene(renderer, scene, &layer, &view, report));
    return renderer_render(renderer, (picture){&layer, 1, &view}, image, report);
}

vxm_status vxm_time_frames(vxm_renderer *renderer, const vxm_scene *const *scenes, int count,
                           double *seconds, vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    const double start = seconds_now();
    for (int i = 0; i < count; i++) {
        scene_layer layer;
        scene_view view;
        TRY(import_scene(renderer, scenes[i], &layer, &view, report));
        TRY(renderer_run(renderer, (picture){&layer, 1, &view}, 0, view_passes(&view),
                         (film_target){0}, report));
    }
    TRY(backend_wait(renderer->cache.device, report));
    *seconds = seconds_now() - start;
    return VXM_OK;
}

/* ---- Documents ------------------------------------------------------------------------------- */

vxm_status vxm_render_document(vxm_renderer *renderer, const vxm_document *document,
                               vxm_image **image, vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    composition *made;
    TRY(document_compose(document, NULL, RESOLVE_TO_RENDER, &made, report));
    const vxm_status status =
        renderer_render(renderer, (picture){made->layers, made->count, &made->view}, image, report);
    free(made);
    return status;
}

vxm_status renderer_render_for_file(vxm_renderer *renderer, const vxm_document *document,
                                    vxm_image **image, vxm_report *report) {
    renderer->matches_single_pictures = true;
    const vxm_status status = vxm_render_document(renderer, document, image, report);
    renderer->matches_single_pictures = false;
    return status;
}

vxm_status vxm_time_document(vxm_renderer *renderer, const vxm_document *document,
                             const vxm_scene *const *views, int count, double *seconds,
                             vxm_report *report) {
    TRY(renderer_check_process(renderer, report));
    const double start = seconds_now();
    for (int i = 0; i < count; i++) {
        composition *made;
        TRY(document_compose(document, views[i], RESOLVE_TO_RENDER, &made, report));
        const picture wanted = {made->layers, made->count, &made->view};
        vxm_status status = renderer->is_undecided ? decide(renderer, wanted, report) : VXM_OK;
        if (status == VXM_OK)
            status = renderer_run(renderer, wanted, 0, view_passes(wanted.view), (film_target){0},
                                  report);
        free(made);
        TRY(status);
    }
    TRY(backend_wait(renderer->cache.device, report));
    *seconds = seconds_now() - start;
    return VXM_OK;
}
