/* What the library's tests share: made-up volumes, rendering by flags, and comparing pictures. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <voxmarch.h>

enum { SKIPPED = 77 };

/* Reads the device that the test is for from its command line, or exits as skipped. */
void choose_device(int count, char **words);

/* Applies "name=value name=value" to whichever of the structs are not NULL. */
void apply_flags(const char *flags, vxm_read_options *read, vxm_scene *scene,
                 vxm_renderer_options *renderer);

/* A value at a point of the world, which is measured from the volume's centre. */
typedef double field(double x, double y, double z);

/* From 0 to 1: a few lumps with empty space between them. */
field lumps;

/* `flags` give dims and type, and may give spacing. Each voxel is scale * field + offset. */
vxm_volume *make_scaled_volume(const char *flags, field *value_at, double scale, double offset);
vxm_volume *make_volume(const char *flags, field *value_at);

/* The same voxels as a raw file. Returns its size. */
size_t write_volume(const char *path, const char *flags, field *value_at, double scale,
                    double offset);

/* Both map the file. */
vxm_read_options read_options(const char *flags);
vxm_volume *open_volume(const char *path, const char *flags);

/* Renders with the flags that `format` gives, on the device under test unless they name another. */
vxm_image *render(const vxm_volume *volume, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Each is for the device under test, unless `flags` name another. */
vxm_renderer_options renderer_options(const char *flags);
vxm_renderer *make_renderer(const vxm_volume *volume, const char *flags);
vxm_image *render_scene(const vxm_volume *volume, const vxm_scene *scene, const char *flags);

/* With a renderer for that one picture, which on a GPU takes fewer shortcuts. */
vxm_image *render_as_headless(const vxm_volume *volume, int width, int height, const char *flags);

enum { RED, GREEN, BLUE, ALPHA };

/* From 0 to 1. */
double channel_at(const vxm_image *image, int x, int y, int channel);

/* A channel of the middle pixel. It destroys the image. */
double centre_of(vxm_image *image, int channel);

/* Whether all its pixels are the same. */
bool is_blank(const vxm_image *image);

/* Over all four channels; infinite if the images are equal. */
double psnr(const vxm_image *a, const vxm_image *b);

/* Asserts that two images agree to `decibels` and are not blank, and destroys them. On a failure it
 * writes both as PNGs, and names `what`. */
void assert_alike(vxm_image *a, vxm_image *b, double decibels, const char *what);

/* Moves into a new folder, which is removed when the test ends. */
void enter_scratch_folder(void);

/* Writes a raw file of `lumps`, from 0 to 4000. */
void write_lumps(const char *path);
#define LUMPS_FILE_FLAGS "dims=48x40x36 type=uint16"

/* A seeded sequence from 0 to 1. */
double next_random(uint64_t *state);

#define assert_near(actual, expected, tolerance)                                                   \
    assert_near_at(actual, expected, tolerance, #actual, __LINE__)
void assert_near_at(double actual, double expected, double tolerance, const char *what, int line);

void assert_ok(vxm_status status, const vxm_report *report);

/* Runs `step` unless an earlier one has left a failure in `status`. */
#define THEN(step) status = status == VXM_OK ? (step) : status
