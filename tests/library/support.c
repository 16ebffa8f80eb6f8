#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char device_flags[64] = "backend=cpu";

void assert_ok(vxm_status status, const vxm_report *report) {
    if (status != VXM_OK) {
        fail_msg("%s", report->message);
        abort(); /* never reached; tells the analyser so */
    }
}

void assert_near_at(double actual, double expected, double tolerance, const char *what, int line) {
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("line %d: %s is %.10g, not %.10g within %g", line, what, actual, expected,
                 tolerance);
}

void apply_flags(const char *flags, vxm_read_options *read, vxm_scene *scene,
                 vxm_renderer_options *renderer) {
    void *const groups[] = {read, scene, renderer};
    char words[4096], *rest = words;
    snprintf(words, sizeof words, "%s", flags);
    for (char *value; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        const vxm_setting *setting = vxm_setting_find(name);
        vxm_report report = {0};
        if (setting && groups[setting->group])
            assert_ok(
                vxm_setting_parse(setting, groups[setting->group], value ? value : "on", &report),
                &report);
        else if (*name)
            fail_msg("the setting '%s' is unknown or out of place", name);
    }
}

void choose_device(int count, char **words) {
    if (count > 1 && strcmp(words[1], "gpu") == 0)
        snprintf(device_flags, sizeof device_flags, "backend=gpu");
    else if (count > 1)
        snprintf(device_flags, sizeof device_flags, "backend=cpu simd=%s", words[1]);
    vxm_renderer_options options = vxm_default_renderer_options();
    apply_flags(device_flags, NULL, NULL, &options);
    char name[256];
    vxm_report report = {0};
    if (vxm_probe_device(&options, name, sizeof name, &report) != VXM_OK) {
        const bool required = options.backend == VXM_BACKEND_GPU && getenv("VOXMARCH_REQUIRE_GPU");
        printf("%s: %s\n", required ? "failed" : "skipped", report.message);
        exit(required ? EXIT_FAILURE : SKIPPED);
    }
}

double lumps(double x, double y, double z) {
    const double waves =
        sin(0.31 * x + 0.4) * sin(0.23 * y + 1) * sin(0.37 * z + 2) + 0.2 * sin(0.2 * x);
    return fmin(fmax(1.3 * waves - 0.2, 0), 1);
}

static void store_voxel(void *voxels, vxm_type type, size_t index, double value) {
    const int64_t whole = type < VXM_FLOAT32 ? llround(value) : 0;
    if (type == VXM_FLOAT64)
        ((double *)voxels)[index] = value;
    else if (type == VXM_FLOAT32)
        ((float *)voxels)[index] = (float)value;
    else /* the low bytes come first */
        memcpy((char *)voxels + index * vxm_type_size(type), &whole, vxm_type_size(type));
}

/* The caller frees them with test_free. */
static void *make_voxels(const char *flags, field *value_at, double scale, double offset,
                         vxm_read_options *options, size_t *size) {
    *options = vxm_default_read_options();
    apply_flags("spacing=1,1,1", options, NULL, NULL);
    apply_flags(flags, options, NULL, NULL);
    const int *dims = options->dims, count = dims[0] * dims[1] * dims[2];
    *size = (size_t)count * vxm_type_size(options->type);
    void *voxels = test_malloc(*size);
    for (int i = 0; i < count; i++) {
        const int index[3] = {i % dims[0], i / dims[0] % dims[1], i / dims[0] / dims[1]};
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = (index[axis] - (dims[axis] - 1) / 2.0) * options->spacing[axis];
        store_voxel(voxels, options->type, (size_t)i,
                    scale * value_at(at[0], at[1], at[2]) + offset);
    }
    return voxels;
}

vxm_volume *make_scaled_volume(const char *flags, field *value_at, double scale, double offset) {
    vxm_read_options options;
    size_t size;
    void *voxels = make_voxels(flags, value_at, scale, offset, &options, &size);
    vxm_volume *volume;
    vxm_report report = {0};
    assert_ok(vxm_volume_from_memory(voxels, size, &options, &volume, &report), &report);
    test_free(voxels);
    return volume;
}

size_t write_volume(const char *path, const char *flags, field *value_at, double scale,
                    double offset) {
    vxm_read_options options;
    size_t size;
    void *voxels = make_voxels(flags, value_at, scale, offset, &options, &size);
    FILE *file = fopen(path, "w");
    assert_true(file && fwrite(voxels, size, 1, file) == 1 && fclose(file) == 0);
    test_free(voxels);
    return size;
}

vxm_read_options read_options(const char *flags) {
    vxm_read_options options = vxm_default_read_options();
    options.map = true;
    apply_flags(flags, &options, NULL, NULL);
    return options;
}

vxm_volume *open_volume(const char *path, const char *flags) {
    const vxm_read_options options = read_options(flags);
    vxm_volume *volume;
    vxm_report report = {0};
    assert_ok(vxm_volume_open(path, &options, &volume, &report), &report);
    return volume;
}

vxm_volume *make_volume(const char *flags, field *value_at) {
    return make_scaled_volume(flags, value_at, 1, 0);
}

vxm_image *render(const vxm_volume *volume, const char *format, ...) {
    char flags[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(flags, sizeof flags, format, values);
    va_end(values);
    vxm_scene scene = vxm_default_scene();
    vxm_renderer_options unused = vxm_default_renderer_options();
    apply_flags(flags, NULL, &scene, &unused);
    return render_scene(volume, &scene, flags);
}

vxm_renderer_options renderer_options(const char *flags) {
    vxm_scene unused = vxm_default_scene();
    vxm_renderer_options options = vxm_default_renderer_options();
    apply_flags(device_flags, NULL, NULL, &options);
    apply_flags(flags, NULL, &unused, &options);
    return options;
}

vxm_renderer *make_renderer(const vxm_volume *volume, const char *flags) {
    const vxm_renderer_options options = renderer_options(flags);
    vxm_renderer *renderer;
    vxm_report report = {0};
    assert_ok(vxm_renderer_create(volume, &options, &renderer, &report), &report);
    return renderer;
}

static vxm_image *render_once(const vxm_volume *volume, const vxm_scene *scene,
                              vxm_renderer_options options) {
    vxm_renderer *renderer;
    vxm_image *image = NULL;
    vxm_report report = {0};
    assert_ok(vxm_renderer_create(volume, &options, &renderer, &report), &report);
    assert_ok(vxm_render(renderer, scene, &image, &report), &report);
    vxm_renderer_destroy(renderer);
    return image;
}

vxm_image *render_as_headless(const vxm_volume *volume, int width, int height, const char *flags) {
    vxm_scene scene = vxm_default_scene();
    vxm_renderer_options options = renderer_options("");
    apply_flags(flags, NULL, &scene, &options);
    scene.size[0] = width;
    scene.size[1] = height;
    options.only_scene = &scene;
    return render_once(volume, &scene, options);
}

vxm_image *render_scene(const vxm_volume *volume, const vxm_scene *scene, const char *flags) {
    return render_once(volume, scene, renderer_options(flags));
}

double centre_of(vxm_image *image, int channel) {
    const double value =
        channel_at(image, vxm_image_width(image) / 2, vxm_image_height(image) / 2, channel);
    vxm_image_destroy(image);
    return value;
}

double channel_at(const vxm_image *image, int x, int y, int channel) {
    return vxm_image_pixels(image)[4 * (y * vxm_image_width(image) + x) + channel] / 255.0;
}

static int byte_count(const vxm_image *image) {
    return 4 * vxm_image_width(image) * vxm_image_height(image);
}

double psnr(const vxm_image *a, const vxm_image *b) {
    assert_int_equal(byte_count(a), byte_count(b));
    double squares = 0;
    for (int i = 0; i < byte_count(a); i++)
        squares += pow(vxm_image_pixels(a)[i] - vxm_image_pixels(b)[i], 2);
    /* Divided as for three channels, so that an opaque alpha does not flatter the figure. */
    return 10 * log10(255.0 * 255 * 0.75 * byte_count(a) / squares);
}

bool is_blank(const vxm_image *image) {
    const uint8_t *bytes = vxm_image_pixels(image);
    return memcmp(bytes, bytes + 4, (size_t)byte_count(image) - 4) == 0;
}

void assert_alike(vxm_image *a, vxm_image *b, double decibels, const char *what) {
    const double reached = psnr(a, b);
    const bool blank = is_blank(a);
    if (reached < decibels || blank) {
        vxm_image_write_png(a, "failed-first.png", NULL);
        vxm_image_write_png(b, "failed-second.png", NULL);
    }
    vxm_image_destroy(a);
    vxm_image_destroy(b);
    if (reached < decibels || blank)
        fail_msg("%s: %s, %.1f dB of %.1f; see failed-first.png and failed-second.png", what,
                 blank ? "blank" : "unlike", reached, decibels);
}

double next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}
