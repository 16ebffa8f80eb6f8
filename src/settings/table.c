/* Every setting, declared once. Flags, help and controls all come from this table. */
#include "base/numbers.h"
#include "dataset/dataset.h"
#include "settings/settings.h"
#include "settings/shapes.h"

#define READ(field) .group = VXM_GROUP_READ, .offset = offsetof(vxm_read_options, field)
#define SCENE(field) .group = VXM_GROUP_SCENE, .offset = offsetof(vxm_scene, field)
#define LAYER(field) .group = VXM_GROUP_LAYER, .offset = offsetof(vxm_layer, field)
#define RENDERER(field) .group = VXM_GROUP_RENDERER, .offset = offsetof(vxm_renderer_options, field)

#define SWITCH .kind = VXM_KIND_SWITCH, .count = 1
#define CHOICE_OF(names) .kind = VXM_KIND_CHOICE, .count = 1, .choices = (names)
#define CHOICE(...) CHOICE_OF(((const char *const[]){__VA_ARGS__, NULL}))
#define AUTO_SWITCH CHOICE("auto", "off", "on")
#define LIST(what, form, n, low, high)                                                             \
    .kind = (what), .hint = (form), .count = (n), .min = (low), .max = (high)
#define INTEGERS(form, n, low, high) LIST(VXM_KIND_INTEGER, form, n, low, high)
#define NUMBERS(form, n, low, high) LIST(VXM_KIND_NUMBER, form, n, low, high)
#define NUMBER(form, low, high) NUMBERS(form, 1, low, high)
#define BYTES LIST(VXM_KIND_BYTES, "BYTES", 1, 0, 0x1p53)
#define COLOR LIST(VXM_KIND_COLOR, "COLOR", 4, 0, 1)
#define TEXT(form, size) .kind = VXM_KIND_TEXT, .hint = (form), .count = (size)
#define NAME_OR_FILE(...)                                                                          \
    TEXT("NAME|FILE", VXM_PATH_SIZE), .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define PLANES .kind = VXM_KIND_PLANES, .hint = "A,B,C,D", .count = 1
#define TRANSFER .kind = VXM_KIND_TRANSFER, .hint = "TF", .count = 1

typedef struct {
    vxm_setting setting;
    unsigned flags; /* see settings.h */
} declaration;

/* clang-format off */
#define SETTING(name_, section_, default_, field, form, flags, help_) \
    {{.name = (name_), .section = (section_), .default_text = (default_), .help = (help_), \
      field, form}, flags}

/* A scene has these for its one volume, and so has each layer. */
#define ISO_SETTING(GROUP) \
    SETTING("iso", "Sampling", "auto", GROUP(iso), NUMBER("VALUE", -1e300, 1e300), SAVED, \
            "the value that --mode iso shows")
#define TRANSFER_SETTINGS(GROUP) \
    SETTING("tf", "Transfer function", "auto", GROUP(transfer), TRANSFER, SAVED, \
            "colour and opacity by value: a name from voxmarch presets, a ParaView FILE.json or " \
            "FILE.json:NAME, a Slicer .vp or .vp.json, or points such as 40:#aa3300:0,120:#ffeecc:0.8"), \
    SETTING("range", "Transfer function", "auto", GROUP(range), NUMBERS("LO,HI", 2, -1e300, 1e300), \
            SAVED, "the values that the transfer function is stretched over"), \
    SETTING("log-scale", "Transfer function", "off", GROUP(log_scale), SWITCH, SAVED, \
            "stretch it over the logarithm of the range"), \
    SETTING("look", "Transfer function", "auto", GROUP(look), \
            CHOICE("auto", "surface", "vessels", "cloud", "glow", "dark", "block", "mask", \
                   "cinematic"), SAVED | IF_SET, "the kind of picture that an automatic function " \
            "makes; cinematic traces paths in a studio, and denoises them")
#define NOISE_SETTING(GROUP) \
    SETTING("noise-floor", "Light", "auto", GROUP(noise_floor), NUMBER("VALUE", 0, 1e300), \
            SAVED | IF_SET, "a change per voxel up to this is noise, and is lit evenly")
#define FINISH_SETTINGS(GROUP) \
    SETTING("roughness", "Path tracing", "auto", GROUP(roughness), NUMBER("K", 0, 1), \
            SAVED | IF_SET, "how wide a layer's highlights are: 0 is a mirror"), \
    SETTING("gloss", "Path tracing", "auto", GROUP(gloss), NUMBER("K", 0, 1), SAVED | IF_SET, \
            "how strong they are: 0 is matte, and 0.5 is like plastic")
#define FACE_SETTING(GROUP) \
    SETTING("face-range", "Cutting", "auto", GROUP(face_range), NUMBERS("LO,HI", 2, -1e300, 1e300), \
            SAVED | IF_SET, "the values that a cut face shows from black to white")
#define TITLE_SETTING(GROUP) \
    SETTING("color-bar-title", "Figure", "none", GROUP(color_bar_title), TEXT("TEXT", 64), \
            SAVED | IF_SET, "what stands above the layer's colour bar, such as its unit")

static const declaration SETTINGS[] = {
    SETTING("dims", "Reading", "auto", READ(dims), INTEGERS("XxYxZ", 3, 1, MAX_AXIS_VOXELS), SAVED,
            "a raw file's size in voxels, x fastest"),
    SETTING("type", "Reading", "auto", READ(type), CHOICE_OF(VOXEL_TYPE_NAMES), SAVED,
            "a raw file's voxel type"),
    SETTING("endian", "Reading", "auto", READ(endian), CHOICE("auto", "little", "big"), SAVED,
            "a raw file's byte order; little unless its name says otherwise"),
    SETTING("offset", "Reading", "auto", READ(offset), BYTES, SAVED,
            "the length of a raw file's header"),
    SETTING("spacing", "Reading", "auto", READ(spacing), NUMBERS("X,Y,Z", 3, 1e-30, 1e30), SAVED,
            "the distance between voxels along each axis"),
    SETTING("unit", "Reading", "auto", READ(unit), TEXT("UNIT", 16), SAVED | IF_SET,
            "the unit of that distance, such as mm or um"),
    SETTING("order", "Reading", "auto", READ(order), TEXT("AXES", 8), SAVED | IF_SET,
            "the file's axes, slowest first, from t c z y x, such as zcyx; overrides its header"),
    SETTING("channel", "Reading", "0", READ(channel), INTEGERS("N", 1, 0, INT32_MAX), SAVED,
            "which channel of a file that has several"),
    SETTING("frame", "Reading", "0", READ(frame), INTEGERS("N", 1, 0, INT32_MAX), SAVED,
            "which time point of a file that has several"),
    SETTING("series", "Reading", "auto", READ(series), LIST(VXM_KIND_BYTES, "N", 1, 0, INT32_MAX),
            SAVED, "which series of a folder or an OME-TIFF that has several, from 0"),
    SETTING("dataset", "Reading", "auto", READ(dataset), TEXT("PATH", 256), SAVED | IF_SET,
            "which array of a container that has several, such as an HDF5 file"),
    SETTING("level", "Reading", "auto", READ(level), LIST(VXM_KIND_BYTES, "N", 1, 0, INT32_MAX),
            SAVED | IF_SET, "which level of a pyramid, from 0, the finest; auto is the coarsest that "
            "loses nothing in the picture"),

    SETTING("size", "Image", "1920x1080", SCENE(size), INTEGERS("WxH", 2, 1, 16384), SAVED,
            "the image's width and height in pixels"),
    SETTING("background", "Image", "black", SCENE(background), COLOR, SAVED,
            "#rrggbb, black, white or transparent"),
    SETTING("dpi", "Image", "auto", SCENE(dpi), NUMBER("N", 1, 100000), SAVED | IF_SET,
            "the pixels an inch that the PNG or TIFF file records"),
    SETTING("width-mm", "Image", "auto", SCENE(width_mm), NUMBER("MM", 0.1, 100000), SAVED | IF_SET,
            "the width in print; with --dpi it gives the pixels, in the shape of --size"),

    SETTING("mode", "Sampling", "composite", SCENE(mode),
            CHOICE("composite", "mip", "minip", "average", "iso", "path", "slice"), SAVED,
            "blend the samples; show each ray's highest, lowest or mean value; show one level "
            "surface; trace paths of light; or show the plane through the target"),
    ISO_SETTING(SCENE),
    SETTING("sampling", "Sampling", "preintegrated", SCENE(sampling),
            CHOICE("point", "preintegrated"), SAVED,
            "classify the middle of each step, or all the values between its ends"),
    SETTING("filter", "Sampling", "linear", SCENE(filter), CHOICE("nearest", "linear", "cubic"),
            SAVED, "how values between voxels are found"),
    SETTING("step", "Sampling", "0.5", SCENE(step), NUMBER("UNITS", 0.01, 1000), SAVED | RATIO,
            "the distance between samples, in smallest voxel spacings"),
    SETTING("supersample", "Sampling", "1", SCENE(supersample), INTEGERS("N", 1, 1, 8), SAVED,
            "smooth edges with N by N rays a pixel"),
    SETTING("see-through", "Sampling", "auto", SCENE(see_through), AUTO_SWITCH, SAVED | IF_SET,
            "projections are clear where they are black, so the background shows"),

    TRANSFER_SETTINGS(SCENE),

    SETTING("shade", "Light", "phong", SCENE(shade), CHOICE("none", "phong", "soft"), SAVED,
            "phong lights from the camera; soft has a key light, shadows and ambient occlusion"),
    SETTING("ambient", "Light", "0.2", SCENE(ambient), NUMBER("K", 0, 10), SAVED,
            "the light that reaches every surface"),
    SETTING("diffuse", "Light", "0.7", SCENE(diffuse), NUMBER("K", 0, 10), SAVED,
            "the light on surfaces that face it"),
    SETTING("specular", "Light", "0.3", SCENE(specular), NUMBER("K", 0, 10), SAVED,
            "the strength of highlights"),
    SETTING("specular-power", "Light", "20", SCENE(specular_power), NUMBER("P", 0, 1000), SAVED,
            "the tightness of highlights"),
    SETTING("key-azimuth", "Light", "-40", SCENE(key_azimuth), NUMBER("DEGREES", -180, 180),
            SAVED | ANGLE, "soft, path: how far to the camera's right the key light stands"),
    SETTING("key-elevation", "Light", "35", SCENE(key_elevation), NUMBER("DEGREES", -90, 90), SAVED,
            "soft, path: how far above the camera it stands"),
    SETTING("key-light", "Light", "1", SCENE(key_light), NUMBER("K", 0, 100), SAVED,
            "soft, path: its brightness"),
    SETTING("sky-light", "Light", "0.5", SCENE(sky_light), NUMBER("K", 0, 100), SAVED,
            "soft, path: the brightness of the light from all around"),
    SETTING("flat-faces", "Light", "auto", SCENE(flat_faces), AUTO_SWITCH, SAVED | IF_SET,
            "light the faces of the box flat where matter meets them, as cuts are"),
    NOISE_SETTING(SCENE),

    SETTING("samples", "Path tracing", "64", SCENE(samples), INTEGERS("N", 1, 1, 65536), SAVED,
            "paths for each pixel"),
    SETTING("bounces", "Path tracing", "6", SCENE(bounces), INTEGERS("N", 1, 1, 1000), SAVED,
            "how often a path may scatter"),
    SETTING("seed", "Path tracing", "0", SCENE(seed), INTEGERS("N", 1, 0, INT32_MAX), SAVED,
            "the same seed gives the same picture"),
    SETTING("exposure", "Path tracing", "0", SCENE(exposure), NUMBER("STOPS", -20, 20), SAVED,
            "brightens the picture before tone mapping"),
    SETTING("denoise", "Path tracing", "auto", SCENE(denoise), AUTO_SWITCH, SAVED | IF_SET,
            "filter the noise out with Open Image Denoise, where that is installed"),
    SETTING("stratify", "Path tracing", "auto", SCENE(stratify), AUTO_SWITCH, SAVED | IF_SET,
            "spread each pixel's paths evenly, which lowers the noise"),
    SETTING("environment", "Path tracing", "auto", SCENE(environment),
            NAME_OR_FILE("auto", "studio", "daylight", "theatre", "dusk", "none"), SAVED | IF_SET | PATH,
            "the light from all round: studio, daylight, theatre, dusk, none, or a panorama in an "
            ".hdr file"),
    SETTING("environment-turn", "Path tracing", "0", SCENE(environment_turn),
            NUMBER("DEGREES", -1e6, 1e6), SAVED | IF_SET | ANGLE, "turns it about the vertical"),
    SETTING("key-size", "Path tracing", "auto", SCENE(key_size), NUMBER("DEGREES", 1, 180),
            SAVED | IF_SET, "the key light's diameter; a larger one gives softer shadows"),
    SETTING("key-color", "Path tracing", "white", SCENE(key_color), COLOR, SAVED | IF_SET,
            "tints the key light"),
    SETTING("sky-color", "Path tracing", "white", SCENE(sky_color), COLOR, SAVED | IF_SET,
            "tints the environment"),
    FINISH_SETTINGS(SCENE),
    SETTING("ground", "Path tracing", "auto", SCENE(ground), AUTO_SWITCH, SAVED | IF_SET,
            "cast a shadow onto the background, as if that were a floor"),
    SETTING("ground-level", "Path tracing", "auto", SCENE(ground_level), NUMBER("Z", -1e36, 1e36),
            SAVED | IF_SET, "where that floor is on the up axis; auto is just under what shows"),
    SETTING("aperture", "Path tracing", "0", SCENE(aperture), NUMBER("DEGREES", 0, 45),
            SAVED | IF_SET, "the lens's diameter as the subject sees it; more blurs what is out of focus"),
    SETTING("focus", "Path tracing", "auto", SCENE(focus), NUMBER("LENGTH", -1e36, 1e36),
            SAVED | IF_SET, "how far in front of the target the picture is sharp"),

    SETTING("crop", "Cutting", "0,1,0,1,0,1", SCENE(crop), NUMBERS("X0,X1,Y0,Y1,Z0,Z1", 6, 0, 1),
            SAVED, "the part to keep along each index axis, from 0 to 1"),
    SETTING("clip", "Cutting", "none", SCENE(clip), PLANES, SAVED,
            "cut away where Ax + By + Cz > D in the world; up to six planes, joined by /"),
    SETTING("clip-out", "Cutting", "off", SCENE(clip_out), SWITCH, SAVED | IF_SET,
            "remove only what lies beyond all the clip planes: a wedge or a corner"),
    SETTING("cutaway", "Cutting", "auto", SCENE(cutaway),
            CHOICE("auto", "none", "half", "wedge", "octant"), SAVED | IF_SET,
            "remove that part of what shows, on the side of the camera; auto opens a solid block"),
    SETTING("cutout", "Cutting", "0,0,0,0,0,0", SCENE(cutout), NUMBERS("X0,X1,Y0,Y1,Z0,Z1", 6, 0, 1),
            SAVED | IF_SET | FLAT, "a box to remove, along each index axis from 0 to 1"),
    SETTING("slab", "Cutting", "0", SCENE(slab), NUMBER("T", 0, 1e36), SAVED | IF_SET,
            "keep only a slab this thick, in the world, about the plane through the target that "
            "faces the camera; 0 keeps all"),
    SETTING("cut-face", "Cutting", "lit", SCENE(cut_face), CHOICE("lit", "matter", "whole"),
            SAVED | IF_SET,
            "matter shows the values in grey where a cut meets what shows; whole, all over the cut"),
    FACE_SETTING(SCENE),

    SETTING("scale-bar", "Figure", "off", SCENE(scale_bar), SWITCH, SAVED,
            "draw a length in the file's units"),
    SETTING("scale-bar-length", "Figure", "auto", SCENE(scale_bar_length),
            NUMBER("LENGTH", 1e-30, 1e36), SAVED | IF_SET | RATIO, "that length; auto is a round one"),
    SETTING("color-bar", "Figure", "off", SCENE(color_bar), SWITCH, SAVED,
            "draw the colours with their values"),
    TITLE_SETTING(SCENE),
    SETTING("axes", "Figure", "off", SCENE(axes), SWITCH, SAVED,
            "draw an orientation marker"),
    SETTING("legend", "Figure", "off", SCENE(legend), SWITCH, SAVED | IF_SET,
            "draw the names of the layers, and of the labels that show"),
    SETTING("timestamp", "Figure", "off", SCENE(timestamp), SWITCH, SAVED | IF_SET,
            "draw the time of the frame, or its number if the file gives no times"),
    SETTING("font-size", "Figure", "auto", SCENE(font_size), NUMBER("POINTS", 1, 1000),
            SAVED | IF_SET | RATIO, "the size of text, which marks follow; in pixels without --dpi"),

    SETTING("view", "Camera", "auto", SCENE(view),
            CHOICE("auto", "anterior", "posterior", "left", "right", "superior", "inferior"), SAVED,
            "the side of the body to look at"),
    SETTING("azimuth", "Camera", "auto", SCENE(azimuth), NUMBER("DEGREES", -1e6, 1e6),
            SAVED | ANGLE, "where the camera stands, from +x toward +y"),
    SETTING("elevation", "Camera", "auto", SCENE(elevation), NUMBER("DEGREES", -90, 90), SAVED,
            "how far above the horizon it stands"),
    SETTING("roll", "Camera", "0", SCENE(roll), NUMBER("DEGREES", -1e6, 1e6), SAVED | IF_SET | ANGLE,
            "turn the picture clockwise about the line of sight"),
    SETTING("fov", "Camera", "auto", SCENE(fov), NUMBER("DEGREES", 0.01, 179), SAVED,
            "the vertical field of view; 30 unless given"),
    SETTING("zoom", "Camera", "auto", SCENE(zoom), NUMBER("FACTOR", 1e-3, 1e6), SAVED | RATIO,
            "1 shows the whole box, and more moves closer"),
    SETTING("target", "Camera", "auto", SCENE(target), NUMBERS("X,Y,Z", 3, -1e36, 1e36), SAVED,
            "the point to look at, in the world"),
    SETTING("up", "Camera", "z", SCENE(up), CHOICE("x", "y", "z", "-x", "-y", "-z"), SAVED,
            "the axis that points up"),
    SETTING("ortho", "Camera", "off", SCENE(ortho), SWITCH, SAVED,
            "parallel rays instead of perspective"),
    SETTING("fit", "Camera", "off", SCENE(fit), SWITCH, SAVED,
            "fill the image with what is visible, as happens when no camera flag is given"),

    SETTING("backend", "Machine", "auto", RENDERER(backend), CHOICE("auto", "cpu", "gpu"), 0,
            "auto takes the one that will finish sooner; gpu (or cuda) never falls back"),
    SETTING("threads", "Machine", "auto", RENDERER(threads), INTEGERS("N", 1, 1, 4096), 0,
            "how many CPU threads read and render"),
    SETTING("memory", "Machine", "auto", READ(memory), BYTES, BUDGET,
            "host memory for the voxels, such as 512M; a larger file is read brick by brick"),
    SETTING("gpu-memory", "Machine", "auto", RENDERER(gpu_memory), BYTES, BUDGET,
            "GPU memory for the voxels, such as 8G; a larger volume is streamed"),
    SETTING("gpu", "Machine", "auto", RENDERER(gpu), LIST(VXM_KIND_BYTES, "N", 1, 0, INT32_MAX), 0,
            "which GPU renders, from 0"),
    SETTING("simd", "Machine", "auto", RENDERER(simd),
            CHOICE("auto", "scalar", "portable", "avx2", "avx512"), 0,
            "the CPU's instruction set"),
    SETTING("ray-cache", "Machine", "on", RENDERER(ray_cache), SWITCH, 0,
            "keep each ray's cold state in the GPU's shared memory"),
    SETTING("plain", "Machine", "off", RENDERER(plain), SWITCH, 0,
            "the textbook march: every sample, no skipping, no batching, scalar on the CPU"),
    SETTING("exact", "Machine", "off", RENDERER(exact), SWITCH, 0,
            "no shortcut that moves a pixel by more than one level from --plain"),
    SETTING("allow-urls", "Machine", "off", READ(allow_urls), SWITCH, 0,
            "fetch the URLs that a scene file names"),

    /* Older programs know only the groups above, so these come last, and are listed apart. */
    TRANSFER_SETTINGS(LAYER),
    ISO_SETTING(LAYER),
    NOISE_SETTING(LAYER),
    FACE_SETTING(LAYER),
    TITLE_SETTING(LAYER),
    FINISH_SETTINGS(LAYER),

    SETTING("channels", "Layers", "none", LAYER(channels), TEXT("LIST", VXM_LIST_SIZE), SAVED,
            "a layer for each of these channels: all, or numbers such as 0,2"),
    SETTING("color", "Layers", "auto", LAYER(color), TEXT("COLORS", VXM_LIST_SIZE), SAVED,
            "a ramp from black to this colour; one for each channel, as in green,magenta"),
    SETTING("density", "Layers", "auto", LAYER(density), NUMBER("K", 0, 1e6), SAVED,
            "a factor on the layer's extinction, or on its brightness in a projection"),
    SETTING("lit", "Layers", "auto", LAYER(lit), AUTO_SWITCH, SAVED,
            "whether the layer is shaded, or only glows"),
    SETTING("visible", "Layers", "on", LAYER(visible), SWITCH, SAVED,
            "whether the layer shows; a hidden one still counts in framing the box"),
    SETTING("name", "Layers", "auto", LAYER(name), TEXT("TEXT", 64), SAVED,
            "the layer's name in the legend"),

    SETTING("labels", "Labels", "auto", LAYER(labels), AUTO_SWITCH, SAVED,
            "whether to read the file as a label map"),
    SETTING("show", "Labels", "auto", LAYER(show), TEXT("LIST", VXM_LIST_SIZE), SAVED,
            "the labels that show, by id or name, as in 5,7-9,liver,rib*"),
    SETTING("label-colors", "Labels", "none", LAYER(label_colors), TEXT("FILE", VXM_PATH_SIZE),
            SAVED | PATH, "a table of names and colours: ITK-SNAP's, FreeSurfer's, Slicer's or CSV"),
    SETTING("label-finish", "Labels", "none", LAYER(label_finish), TEXT("LIST:R:G", VXM_LIST_SIZE),
            SAVED, "path: the roughness and the gloss of some labels, as in liver,5:0.2:1/rib*:0.6:0"),
    SETTING("mask", "Labels", "none", LAYER(mask), TEXT("FILE", VXM_PATH_SIZE), SAVED | PATH,
            "show the layer only inside the labels of this label map"),
    SETTING("mask-labels", "Labels", "auto", LAYER(mask_labels), TEXT("LIST", VXM_LIST_SIZE), SAVED,
            "those of the mask's labels that count"),
    SETTING("mask-out", "Labels", "off", LAYER(mask_out), SWITCH, SAVED,
            "show the layer only outside them instead"),
};
/* clang-format on */

const vxm_setting *vxm_setting_at(size_t index) {
    const vxm_setting *setting = index < COUNT_OF(SETTINGS) ? &SETTINGS[index].setting : NULL;
    return setting && setting->group != VXM_GROUP_LAYER ? setting : NULL;
}

const vxm_setting *vxm_layer_setting_at(size_t index) {
    size_t first = COUNT_OF(SETTINGS);
    while (SETTINGS[first - 1].setting.group == VXM_GROUP_LAYER)
        first--;
    return index < COUNT_OF(SETTINGS) - first ? &SETTINGS[first + index].setting : NULL;
}

static const declaration *find(const char *name, bool of_layer) {
    for (const declaration *row = SETTINGS; row < SETTINGS + COUNT_OF(SETTINGS); row++)
        if ((row->setting.group == VXM_GROUP_LAYER) == of_layer &&
            strcmp(row->setting.name, name) == 0)
            return row;
    return NULL;
}

const vxm_setting *vxm_setting_find(const char *name) {
    return (const vxm_setting *)find(name, false);
}

const vxm_setting *vxm_layer_setting_find(const char *name) {
    return (const vxm_setting *)find(name, true);
}

/* By its name, as a caller may hold a copy. */
unsigned setting_flags(const vxm_setting *setting) {
    const declaration *row = find(setting->name, setting->group == VXM_GROUP_LAYER);
    return row ? row->flags : 0;
}

/* ---- Whole structs, each of which starts with its size ---- */

static const size_t STRUCT_SIZES[] = {
    [VXM_GROUP_READ] = sizeof(vxm_read_options),         [VXM_GROUP_SCENE] = sizeof(vxm_scene),
    [VXM_GROUP_RENDERER] = sizeof(vxm_renderer_options), [VXM_GROUP_LAYER] = sizeof(vxm_layer),
    [VXM_GROUP_ANNOTATION] = sizeof(vxm_annotation),
};

/* Of the bytes from `first` on. */
static void fill_defaults_from(size_t first, vxm_group group, void *parameters,
                               size_t struct_size) {
    memset((char *)parameters + first, 0, struct_size - first);
    if (group == VXM_GROUP_ANNOTATION && first < sizeof DEFAULT_ANNOTATION)
        memcpy((char *)parameters + first, (const char *)&DEFAULT_ANNOTATION + first,
               min_size(struct_size, sizeof DEFAULT_ANNOTATION) - first);
    memcpy(parameters, &struct_size, sizeof struct_size);
    for (const declaration *row = SETTINGS; row < SETTINGS + COUNT_OF(SETTINGS); row++)
        if (row->setting.group == group && row->setting.offset >= first &&
            row->setting.offset < struct_size)
            vxm_setting_parse(&row->setting, parameters, row->setting.default_text, NULL);
}

void vxm_fill_defaults(vxm_group group, void *parameters, size_t struct_size) {
    fill_defaults_from(0, group, parameters, struct_size);
}

vxm_status settings_check(vxm_group group, const void *parameters, vxm_report *report) {
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        if (SETTINGS[i].setting.group == group)
            TRY(setting_check(&SETTINGS[i].setting, parameters, report));
    return group == VXM_GROUP_ANNOTATION ? annotation_check(parameters, report) : VXM_OK;
}

vxm_status settings_import(vxm_group group, const void *given, void *checked, vxm_report *report) {
    const size_t size = STRUCT_SIZES[group], given_size = given ? *(const size_t *)given : 0;
    if (given && (given_size <= sizeof(size_t) || given_size > size))
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "a struct_size of %zu is not one that voxmarch %s knows; start from a "
                    "vxm_default_ function, and run with a library as new as its header",
                    given_size, vxm_version());
    if (given)
        memcpy(checked, given, given_size);
    fill_defaults_from(given_size, group, checked, size);
    return settings_check(group, checked, report);
}

void settings_export(const void *checked, void *given) {
    memcpy((size_t *)given + 1, (const size_t *)checked + 1, *(size_t *)given - sizeof(size_t));
}

void settings_blend(vxm_group group, const void *from, const void *to, double fraction,
                    void *blended) {
    memcpy(blended, fraction < 0.5 ? from : to, STRUCT_SIZES[group]);
    for (size_t i = 0; i < COUNT_OF(SETTINGS) && fraction > 0 && fraction < 1; i++)
        if (SETTINGS[i].setting.group == group)
            setting_blend(&SETTINGS[i].setting, from, to, fraction, blended);
}
