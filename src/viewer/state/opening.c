#include "viewer/state/opening.h"

#include <sys/stat.h>

#include "cli/terminal.h"
#include "viewer/state/counting.h"

typedef struct {
    char path[PATH_MAX];
    char already_open[PATH_MAX]; /* the volume that a scene may mean; or empty */
    vxm_read_options read;
    vxm_renderer_options machine;
    vxm_scene scene;
    char transfer_name[TRANSFER_NAME_SIZE];
    bool may_be_scene, framed, has_size;
    vxm_scene resolved;   /* for `source` */
    bool follows_preview; /* which is on the screen */
    vxm_scene previewed;  /* as it was resolved for that */
    document *source;     /* given, if only the renderer changes */
    engine *made;
} opening;

static opening last_attempt;

static void start(const opening *wanted, document *kept);

static bool chooses_its_camera(const vxm_scene *scene) {
    return scene->fit || (isnan(scene->azimuth) && isnan(scene->elevation) && isnan(scene->fov) &&
                          isnan(scene->zoom) && isnan(scene->target[0]) && !scene->ortho);
}

/* A PNG holds its volume's name but not the folder, and is seldom saved beside it. */
static const char *find_volume(const opening *self, const char *named) {
    if (file_exists(named))
        return named;
    if (*self->already_open && same_text(text_file_name(named), text_file_name(self->already_open)))
        return self->already_open;
    return same_text(text_file_name(named), "demo") ? "demo" : NULL;
}

/* A PNG without a scene is opened as a volume of one slice. */
static vxm_status read_scene(opening *self, vxm_report *report) {
    char volume_path[PATH_MAX];
    vxm_read_options read = self->read;
    vxm_scene scene = self->scene;
    const vxm_status status =
        vxm_scene_load(self->path, volume_path, sizeof volume_path, &read, &scene, report);
    if (status != VXM_OK)
        return text_ends_with(self->path, ".png") ? VXM_OK : status;
    const char *found = find_volume(self, volume_path);
    if (!found)
        return fail(report, VXM_ERROR_FILE,
                    "%.600s: cannot find its volume '%.600s'; open that first, and then this again",
                    self->path, text_file_name(volume_path));
    COPY_TEXT(self->path, found);
    self->read = read;
    self->scene = scene;
    self->has_size = true;
    return VXM_OK;
}

static vxm_status open_volume(void *job, vxm_report *report) {
    opening *self = job;
    if (self->may_be_scene)
        TRY(read_scene(self, report));
    self->may_be_scene = false;
    if (!self->source) {
        if (!self->follows_preview)
            self->source = document_preview(self->path, &self->read, report);
        if (!self->source)
            TRY(document_open(self->path, &self->read, self->follows_preview, &self->machine,
                              &self->source, report));
        if (self->scene.transfer.color_count + self->scene.transfer.opacity_count == 0)
            name_transfer(self->transfer_name, "auto");
        self->framed |= chooses_its_camera(&self->scene);
        self->resolved = self->scene;
        TRY(vxm_scene_resolve(&self->resolved, self->source->volume, report));
    }
    return engine_create(self->source, &self->machine, &self->made, report);
}

static void adopt_volume(viewer *app, const opening *self, const char *notes) {
    app->scene = self->resolved;
    app->framed = self->framed;
    name_transfer(app->transfer_name, self->transfer_name);
    for (int side = 0; side < 2; side++)
        app->picture_size[side] = self->has_size ? self->scene.size[side] : 0;
    app->crosshair = box_centre(self->source->info);
    memcpy(app->slice_range, self->source->usual_range, sizeof app->slice_range);
    history_clear(&app->history);
    count_histogram(app);
    window_name_file(&app->window, text_file_name(self->path));
    viewer_show_note(app, notes);
    *app->status = '\0';
    if (app->dialog == DIALOG_SAVE || app->dialog == DIALOG_SHAPE)
        app->dialog = DIALOG_NONE; /* it was about another file */
}

static void open_whole(const opening *preview) {
    opening wanted = *preview;
    wanted.follows_preview = true;
    wanted.previewed = preview->resolved;
    start(&wanted, NULL);
}

#define IS_UNTOUCHED(field) same_bytes(&scene->field, &self->previewed.field, sizeof scene->field)
#define TAKE_FINAL(field) memcpy(&scene->field, &self->resolved.field, sizeof scene->field)

/* What was chosen from the sample gives way to the whole volume's, unless the user has changed it.
 */
static void replace_preview(viewer *app, const opening *self, const char *notes) {
    vxm_scene *scene = &app->scene;
    if (IS_UNTOUCHED(transfer) && IS_UNTOUCHED(range)) {
        TAKE_FINAL(transfer);
        TAKE_FINAL(range);
        history_clear(&app->history);
    }
    if (IS_UNTOUCHED(iso))
        TAKE_FINAL(iso);
    if (IS_UNTOUCHED(target))
        TAKE_FINAL(target);
    if (app->framed && IS_UNTOUCHED(azimuth) && IS_UNTOUCHED(elevation))
        viewer_frame(app);
    memcpy(app->slice_range, self->source->usual_range, sizeof app->slice_range);
    if (!self->source->in_memory) /* else the sample's histogram spares reading the file again */
        count_histogram(app);
    if (*notes)
        viewer_show_note(app, notes);
}

static void ask_for_shape(viewer *app, const opening *self, const char *problem) {
    last_attempt = *self;
    last_attempt.follows_preview = false;
    shape_question *asked = &app->question;
    *asked = (shape_question){.read = self->read, .is_new = true};
    COPY_TEXT(asked->path, self->path);
    /* The lines after the first list flags for the command line. */
    snprintf(asked->problem, sizeof asked->problem, "%.*s", (int)strcspn(problem, "\n"), problem);
    app->dialog = DIALOG_SHAPE;
    *app->banner = '\0';
}

static void finish_opening(viewer *app, void *job, task_outcome outcome) {
    opening *self = job;
    app->failed = outcome.status != VXM_OK && !app->engine;
    if (outcome.status == VXM_ERROR_SHAPE) {
        ask_for_shape(app, self, outcome.message);
    } else if (outcome.status != VXM_OK) {
        viewer_show_error(app, outcome.message);
    } else {
        const bool is_new = !app->engine || app->engine->source != self->source;
        engine_release(app->engine);
        app->engine = engine_hold(self->made);
        app->machine = self->machine;
        app->volume_number += is_new;
        if (self->follows_preview)
            replace_preview(app, self, outcome.notes);
        else if (is_new)
            adopt_volume(app, self, outcome.notes);
        if (is_new && self->source->is_reduced)
            open_whole(self);
    }
}

static void release_opening(void *job) {
    opening *self = job;
    engine_release(self->made);
    document_release(self->source);
}

const task_kind OPENING = {"Opening", open_volume, finish_opening, release_opening};

static void start(const opening *wanted, document *kept) {
    opening *job = allocate(sizeof *job);
    *job = last_attempt = *wanted;
    last_attempt.follows_preview = false;
    job->source = document_hold(kept);
    job->made = NULL;
    task_start(&OPENING, job);
}

/* Less any slash at its end, so that a folder has a name. */
static void set_path(opening *self, const char *path) {
    COPY_TEXT(self->path, path);
    for (size_t end = strlen(self->path); end > 1 && self->path[end - 1] == '/'; end--)
        self->path[end - 1] = '\0';
}

void open_arguments(const arguments *given) {
    const vxm_scene usual = vxm_default_scene();
    opening wanted = {.read = given->read,
                      .machine = given->renderer,
                      .scene = given->scene,
                      .has_size = given->scene_file ||
                                  !same_bytes(given->scene.size, usual.size, sizeof usual.size)};
    set_path(&wanted, given->input);
    name_transfer(wanted.transfer_name, given->transfer_text ? given->transfer_text : "");
    start(&wanted, NULL);
}

/* ParaView's presets are a JSON array, and a scene is an object. */
static bool is_transfer_function(const char *path) {
    if (text_ends_with(path, ".vp") || text_ends_with(path, ".vp.json"))
        return true;
    struct stat facts;
    const bool is_json =
        text_ends_with(path, ".json") && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    FILE *file = is_json ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char start[64] = "";
    (void)!fread(start, 1, sizeof start - 1, file);
    fclose(file);
    return start[strcspn(start, "[{")] == '[';
}

void open_path(viewer *app, const char *path) {
    if (is_transfer_function(path)) {
        if (!app->engine)
            viewer_show_note(app, "That is a transfer function. Open a volume first.");
        else if (!viewer_set(app, "tf", path))
            viewer_show_error(app, app->status);
        return;
    }
    opening wanted = {.read = vxm_default_read_options(),
                      .machine = app->machine,
                      .scene = vxm_default_scene(),
                      .may_be_scene =
                          text_ends_with(path, ".json") || text_ends_with(path, ".png")};
    wanted.read.memory = last_attempt.read.memory;
    if (app->engine)
        COPY_TEXT(wanted.already_open, document_of(app)->path);
    set_path(&wanted, path);
    start(&wanted, NULL);
}

void open_again(viewer *app, const vxm_read_options *read) {
    const vxm_read_options *before = &document_of(app)->read;
    opening wanted = {.read = *read,
                      .machine = app->machine,
                      .scene = viewer_picture(app),
                      .framed = app->framed,
                      .has_size = app->picture_size[0] > 0};
    set_path(&wanted, document_of(app)->path);
    name_transfer(wanted.transfer_name, app->transfer_name);
    /* The frames of a series are compared under one transfer function and one camera. */
    if (read->frame == before->frame) {
        wanted.scene.fit = app->framed;
        if (same_text(app->transfer_name, "auto")) {
            vxm_setting_parse(vxm_setting_find("tf"), &wanted.scene, "auto", NULL);
            wanted.scene.range[0] = wanted.scene.range[1] = wanted.scene.iso = VXM_AUTO;
        }
    }
    start(&wanted, NULL);
}

void open_with_shape(const vxm_raw_shape *shape) {
    opening wanted = last_attempt;
    memcpy(wanted.read.dims, shape->dims, sizeof shape->dims);
    wanted.read.type = shape->type;
    wanted.read.endian = shape->endian;
    wanted.read.offset = shape->offset;
    start(&wanted, NULL);
}

/* With nothing open, the last file is tried again: it may have been the backend that failed. */
void change_machine(viewer *app, const vxm_renderer_options *machine) {
    if (task_is_running(&OPENING))
        return;
    opening wanted = last_attempt;
    wanted.machine = *machine;
    wanted.may_be_scene &= !app->engine;
    start(&wanted, app->engine ? app->engine->source : NULL);
}

void change_backend(viewer *app, vxm_backend backend) {
    vxm_renderer_options machine = app->machine;
    machine.backend = backend;
    change_machine(app, &machine);
}
