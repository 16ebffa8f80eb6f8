/* A map's z is up. A set-up has the camera toward +x, and its right toward +y. */
#include "render/environment.h"

#include <stdlib.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "base/report.h"
#include "image/hdr.h"
#include "scene/light_sets.h"

enum { TEXELS = MAP_ROWS * MAP_COLUMNS };
static const double TEXEL_ANGLE = 4 * M_PI / TEXELS;

static double height_of_edge(double row) {
    return 2 * row / MAP_ROWS - 1;
}

static void direction_of(double azimuth, double height, double direction[3]) {
    const double ring = sqrt(1 - height * height);
    memcpy(direction, (double[3]){ring * cos(azimuth), ring * sin(azimuth), height},
           sizeof(double[3]));
}

void texel_direction(int texel, double direction[3]) {
    const int row = texel / MAP_COLUMNS, column = texel % MAP_COLUMNS;
    direction_of(2 * M_PI * ((column + 0.5) / MAP_COLUMNS - 0.5), height_of_edge(row + 0.5),
                 direction);
}

static void add_light(packed_rgba *texel, const double rgb[3], double factor) {
    texel->red += (float)(factor * rgb[0]);
    texel->green += (float)(factor * rgb[1]);
    texel->blue += (float)(factor * rgb[2]);
}

/* ---- Set-ups --------------------------------------------------------------------------------- */

static void paint_set(const light_set *set, environment_map *map) {
    double axes[MAX_LAMPS][3], depths[MAX_LAMPS];
    int count = 0;
    for (; count < MAX_LAMPS && set->lamps[count].size > 0; count++) {
        const lamp *each = &set->lamps[count];
        direction_of(radians(each->azimuth), sin(radians(each->elevation)), axes[count]);
        depths[count] = 1 - cos(radians(each->size / 2));
    }
    for (int i = 0; i < TEXELS; i++) {
        double direction[3];
        texel_direction(i, direction);
        add_light(&map->texels[i], direction[2] > 0 ? set->zenith : set->nadir, fabs(direction[2]));
        add_light(&map->texels[i], set->horizon, 1 - fabs(direction[2]));
        for (int k = 0; k < count; k++) {
            const double cover = clamp(1.5 - (1 - dot3(direction, axes[k])) / depths[k], 0, 1);
            add_light(&map->texels[i], set->lamps[k].light, cover / (2 * depths[k]));
        }
    }
}

/* ---- Files, whose rows are even in the elevation ----------------------------------------------
 */

static double overlap(double low, double high, double other_low, double other_high) {
    return fmax(0, fmin(high, other_high) - fmax(low, other_low));
}

/* Seen from within, a panorama runs clockwise, with its middle toward +x. */
static void add_row(const float *rgb, int width, double share, packed_rgba *row) {
    const double scale = (double)MAP_COLUMNS / width;
    for (int x = 0; x < width; x++, rgb += 3) {
        const double from = (width - 1 - x) * scale, to = from + scale;
        for (int column = (int)from; column < to && column < MAP_COLUMNS; column++)
            add_light(&row[column],
                      (double[3]){fmin(rgb[0], 1e9), fmin(rgb[1], 1e9), fmin(rgb[2], 1e9)},
                      share * overlap(from, to, column, column + 1));
    }
}

/* Each texel gets the mean of what it covers, so even a small sun keeps its power. */
static vxm_status paint_file(const char *path, environment_map *map, vxm_report *report) {
    hdr_picture file;
    TRY(hdr_read(path, &file, report));
    if (abs(file.width - 2 * file.height) > 2)
        report_note(report, "%s is not twice as wide as high, but is taken for a whole panorama",
                    path);
    for (int y = 0; y < file.height; y++) {
        const double low = (1 + cos(M_PI * (y + 1) / file.height)) * MAP_ROWS / 2;
        const double high = (1 + cos(M_PI * y / file.height)) * MAP_ROWS / 2;
        for (int row = (int)low; row < high && row < MAP_ROWS; row++)
            add_row(file.rgb + 3 * (size_t)file.width * y, file.width,
                    overlap(low, high, row, row + 1), map->texels + (size_t)row * MAP_COLUMNS);
    }
    free(file.rgb);
    return VXM_OK;
}

/* ---- Importance ------------------------------------------------------------------------------ */

/* Surfaces find an even light well by themselves, so only what is above the mean is aimed at. See
 * Karlik et al., "MIS compensation", ACM Transactions on Graphics 38(6), 2019. Leaves that as each
 * texel's alpha, and returns the sum. */
static double weigh(packed_rgba *texels) {
    double mean = 0, total = 0;
    for (packed_rgba *texel = texels; texel < texels + TEXELS; texel++) {
        texel->alpha = (float)luminance((double[3]){texel->red, texel->green, texel->blue});
        mean += texel->alpha / TEXELS;
    }
    for (packed_rgba *texel = texels; texel < texels + TEXELS; texel++) {
        texel->alpha = (float)fmax(0, texel->alpha - 1.01 * mean);
        total += texel->alpha;
    }
    return total;
}

static int compare_columns(const void *a, const void *b) {
    const int32_t x = *(const int32_t *)a, y = *(const int32_t *)b;
    return x % MAP_COLUMNS != y % MAP_COLUMNS ? x % MAP_COLUMNS - y % MAP_COLUMNS : x - y;
}

/* Deals the aims out by weight. A texel's density is that of those it gets, so rounding biases
 * nothing. Near aims stay near in the sky, which keeps paths stratified. */
static void deal_aims(environment_map *map) {
    enum { AIMS = AIMS_ACROSS * AIMS_ACROSS };
    const double total = weigh(map->texels);
    if (total == 0)
        return;
    double so_far = 0;
    for (int i = 0, dealt = 0; i < TEXELS; i++) {
        so_far += map->texels[i].alpha;
        const int due = (int)lround(so_far / total * AIMS);
        map->texels[i].alpha = (float)((due - dealt) / (AIMS * TEXEL_ANGLE));
        while (dealt < due)
            map->aims[dealt++] = i;
    }
    for (int32_t *row = map->aims; row < map->aims + AIMS; row += AIMS_ACROSS)
        qsort(row, AIMS_ACROSS, sizeof *row, compare_columns);
}

static bool is_unchanged(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

vxm_status environment_update(baked_environment *baked, const char *source, vxm_report *report) {
    const light_set *set = light_set_find(source);
    struct stat facts = {0};
    if (!set && stat(source, &facts) != 0)
        return FAIL(report, VXM_ERROR_FILE,
                    "%.1000s: there is no such file; give `environment` an .hdr file, or %s",
                    source, LIGHT_SET_NAMES);
    if (baked->map && strcmp(baked->source, source) == 0 && is_unchanged(&baked->facts, &facts))
        return VXM_OK;
    environment_map *map = calloc(1, sizeof *map);
    if (!map)
        return FAIL_OUT_OF_MEMORY(report);
    if (set)
        paint_set(set, map);
    const vxm_status status = set ? VXM_OK : paint_file(source, map, report);
    if (status != VXM_OK) {
        free(map);
        return report_about(report, status, source);
    }
    free(baked->map);
    deal_aims(map);
    *baked = (baked_environment){.facts = facts, .map = map, .is_new = true};
    COPY_TEXT(baked->source, source);
    return VXM_OK;
}
