/* What is at a point of the world, or on a plane: picking, the probe and slices. */
#include <stdlib.h>

#include "render/renderer.h"
#include "session/internal.h"

static int nearest_voxel(double index) {
    return (int)floor(clamp(index + 0.5, -1, INT32_MAX));
}

/* From the view's world, whose unit may be another, to the voxels that are at hand. */
static vec3 resident_index(const session *self, int layer, vec3 at) {
    return vec3_transform(self->now->volumes[layer]->resident->world_to_index,
                          vec3_scale(at, 1 / self->now->composed->layers[layer].placement.scale));
}

static double value_at_index(const vxm_volume *volume, vec3 index) {
    return vxm_volume_value(volume, nearest_voxel(index.at[0]), nearest_voxel(index.at[1]),
                            nearest_voxel(index.at[2]));
}

/* A label's surface runs between voxels, so the nearest one is often outside it. This moves a point
 * to the nearest of the eight voxels round it whose label shows, if there is one. */
static bool snap_to_label(const scene_layer *layer, vec3 *at) {
    const vec3 index = vec3_transform(layer->placement.world_to_index, *at);
    double nearest = INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        vec3 voxel;
        for (int axis = 0; axis < 3; axis++)
            voxel.at[axis] = floor(index.at[axis]) + (corner >> axis & 1);
        const double id = value_at_index(layer->volume, voxel);
        const double distance = length3(vec3_sub(voxel, index).at);
        if (!isnan(id) && distance < nearest &&
            layer->palette->rgba[volume_label_index(layer->volume, id)][3] > 0) {
            nearest = distance;
            *at = vec3_transform(layer->placement.affine, voxel);
        }
    }
    return isfinite(nearest);
}

bool session_pick(const session *self, int x, int y, vec3 *at) {
    composition *resident;
    if (revision_compose(self->now, VOXELS_RESIDENT, &resident, NULL) != VXM_OK)
        return false;
    vxm_hit hit = {0};
    const picture shown = {resident->layers, resident->count, &resident->view};
    const bool found = picture_pick(shown, x, y, &hit, NULL) == VXM_OK && hit.found;
    *at = vec3_of(hit.position);
    for (int i = 0; found && i < resident->count; i++) {
        const scene_layer *layer = &resident->layers[i];
        if (layer->palette && !layer->hidden && snap_to_label(layer, at))
            break;
    }
    free(resident);
    return found;
}

vxm_hit session_probe(const session *self, int layer, vec3 at) {
    const shared_volume *volume = self->now->volumes[layer];
    const vec3 index = resident_index(self, layer, at);
    vxm_hit hit = {.found = true, .value = value_at_index(volume->resident, index)};
    for (int i = 0; i < 3; i++) { /* a reduced copy fills the same box */
        const double stretch = (double)volume->info.dims[i] / volume->resident->info.dims[i];
        hit.position[i] = at.at[i];
        hit.voxel[i] = nearest_voxel((index.at[i] + 0.5) * stretch - 0.5);
        hit.found &= hit.voxel[i] >= 0 && hit.voxel[i] < volume->info.dims[i];
    }
    return hit;
}

/* Red, green and blue as 0xRRGGBB; NaN outside. */
static double color_at_index(const vxm_volume *volume, vec3 index) {
    voxel_box voxel = {.size = {1, 1, 1}};
    for (int i = 0; i < 3; i++) {
        voxel.first[i] = nearest_voxel(index.at[i]);
        if (voxel.first[i] < 0 || voxel.first[i] >= volume->info.dims[i])
            return NAN;
    }
    const uint8_t *rgba = box_start(volume->colors, voxel);
    return rgba[0] << 16 | rgba[1] << 8 | rgba[2];
}

void session_describe_point(const session *self, vec3 at, text_builder *line) {
    const composition *shown = self->now->composed;
    for (int i = 0; i < shown->count; i++) {
        const scene_layer *layer = &shown->layers[i];
        const shared_volume *volume = self->now->volumes[i];
        const vxm_hit hit = session_probe(self, i, at);
        if (!hit.found || layer->hidden)
            continue;
        const bool is_exact = volume->resident == volume->volume && !volume->is_preview;
        text_append(line, "%s%s%s %s", line->length ? "  ·  " : "",
                    shown->count > 1 ? layer->name
                    : layer->palette ? "Label"
                                     : "Value",
                    shown->count > 1 ? ":" : "", is_exact ? "" : "about ");
        if (volume->resident->colors) {
            text_append(line, "#%06x",
                        (unsigned)color_at_index(volume->resident, resident_index(self, i, at)));
        } else if (!layer->palette) {
            text_append(line, "%.7g", hit.value);
        } else {
            const size_t index = volume_label_index(volume->resident, hit.value);
            char id[32];
            snprintf(id, sizeof id, "%lld", (long long)layer->palette->ids[index]);
            const char *name = index > 0 ? layer->palette->names[index] : "none";
            text_append(line, index > 0 && strcmp(name, id) != 0 ? "%s (%s)" : "%s", name, id);
        }
    }
}

/* ---- Slices ---------------------------------------------------------------------------------- */

static const double OVERLAY_OPACITY = 0.75, LABEL_OPACITY = 0.4;

/* A dye's light, which adds to that of the others. */
static bool is_channel(const revision *shown, int layer) {
    return *shown->wanted->layers[layer]->look.color ||
           (shown->composed->count > 1 && shown->volumes[layer]->info.channels > 1);
}

/* It keeps that part while it is hidden, so that an overlay never turns grey. */
int session_grey_layer(const session *self) {
    for (int i = 0; i < self->now->composed->count; i++)
        if (self->now->volumes[i]->info.content == VXM_CONTENT_SCALAR && !is_channel(self->now, i))
            return i;
    return -1;
}

/* Values; or a label's index in the palette, or a colour. NaN outside. */
static void sample_plane(const session *self, int layer, const slice_plane *plane, double *values) {
    const vxm_volume *volume = self->now->volumes[layer]->resident;
    slice_plane grid = {.corner = resident_index(self, layer, plane->corner)};
    grid.across = vec3_sub(resident_index(self, layer, point_on_plane(plane, 1, 0)), grid.corner);
    grid.down = vec3_sub(resident_index(self, layer, point_on_plane(plane, 0, 1)), grid.corner);
    const int width = plane->pixels[0], height = plane->pixels[1];
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const vec3 index = point_on_plane(&grid, (x + 0.5) / width, (y + 0.5) / height);
            const double value = (volume->colors ? color_at_index : value_at_index)(volume, index);
            *values++ =
                volume->labels && !isnan(value) ? (double)volume_label_index(volume, value) : value;
        }
}

/* pixel = pixel (1 - cover) + rgb gain */
static void blend(uint8_t pixel[4], const double rgb[3], double gain, double cover) {
    for (int i = 0; i < 3; i++)
        pixel[i] = (uint8_t)clamp(pixel[i] * (1 - cover) + 255 * rgb[i] * gain + 0.5, 0, 255);
}

static void paint_grey(slice_view *slice, const double *values, size_t count) {
    const double low = slice->grey_range[0], gain = 255 / (slice->grey_range[1] - low);
    for (size_t i = 0; i < count; i++)
        memset(slice->pixels[i], (int)clamp((values[i] - low) * gain + 0.5, 0, 255), 3);
}

static void paint_colors(slice_view *slice, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const unsigned packed = isnan(values[i]) ? 0 : (unsigned)values[i];
        blend(slice->pixels[i], (double[]){packed >> 16, packed >> 8 & 0xff, packed & 0xff},
              1.0 / 255, 0);
    }
}

static void paint_channel(slice_view *slice, const scene_layer *layer, const double rgb[3],
                          const double *values, size_t count) {
    const value_scale scale = layer_scale(layer);
    for (size_t i = 0; i < count; i++)
        blend(slice->pixels[i], rgb, clamp(scale_coord(scale, values[i]), 0, 1), 0);
}

/* In the transfer function's colours, and as opaque as that is beside its own highest opacity. */
static void paint_overlay(slice_view *slice, const scene_layer *layer, const double *values,
                          size_t count) {
    enum { ENTRIES = 256 };
    double table[ENTRIES][4], span[2], highest = 1e-30;
    vxm_transfer_span(&layer->transfer, span);
    for (int i = 0; i < ENTRIES; i++) {
        vxm_transfer_evaluate(&layer->transfer, lerp(span[0], span[1], i / (ENTRIES - 1.0)),
                              table[i]);
        highest = fmax(highest, table[i][3]);
    }
    const value_scale scale = layer_scale(layer);
    for (size_t i = 0; i < count; i++) {
        const double *rgba =
            table[(int)(clamp(scale_coord(scale, values[i]), 0, 1) * (ENTRIES - 1) + 0.5)];
        const double alpha = isnan(values[i]) ? 0 : OVERLAY_OPACITY * sqrt(rgba[3] / highest);
        blend(slice->pixels[i], rgba, alpha, alpha);
    }
}

/* Each region is tinted, and has a solid outline. */
static void paint_labels(slice_view *slice, const label_palette *palette, const double *indices,
                         size_t count, double opacity) {
    const size_t width = slice->plane.pixels[0];
    for (size_t i = 0; i < count; i++) {
        const float *rgba = palette->rgba[indices[i] > 0 ? (size_t)indices[i] : 0];
        if (!(indices[i] > 0) || rgba[3] == 0)
            continue;
        const bool is_edge = (i % width > 0 && indices[i - 1] != indices[i]) ||
                             (i % width + 1 < width && indices[i + 1] != indices[i]) ||
                             (i >= width && indices[i - width] != indices[i]) ||
                             (i + width < count && indices[i + width] != indices[i]);
        const double alpha = is_edge ? 1 : opacity;
        blend(slice->pixels[i], (double[]){rgba[0], rgba[1], rgba[2]}, alpha, alpha);
    }
}

/* The grey layer goes first and labels last, whatever their places in the list. */
static void paint(const session *self, slice_view *slice, size_t count) {
    const composition *shown = self->now->composed;
    const int grey = session_grey_layer(self);
    for (size_t i = 0; i < count; i++)
        memcpy(slice->pixels[i], (uint8_t[]){0, 0, 0, 255}, 4);
    bool has_background = grey >= 0 && !shown->layers[grey].hidden;
    if (has_background)
        paint_grey(slice, slice->values[grey], count);
    for (int i = 0; i < shown->count; i++) {
        const scene_layer *layer = &shown->layers[i];
        double rgb[3];
        if (i == grey || layer->hidden || layer->palette)
            continue;
        has_background = true;
        if (layer->volume->colors) {
            paint_colors(slice, slice->values[i], count);
        } else if (is_channel(self->now, i)) {
            session_layer_color(self, i, rgb);
            paint_channel(slice, layer, rgb, slice->values[i], count);
        } else {
            paint_overlay(slice, layer, slice->values[i], count);
        }
    }
    for (int i = 0; i < shown->count; i++)
        if (shown->layers[i].palette && !shown->layers[i].hidden)
            paint_labels(slice, shown->layers[i].palette, slice->values[i], count,
                         has_background ? LABEL_OPACITY : 2 * LABEL_OPACITY);
}

bool session_draw_slice(const session *self, const slice_plane *plane, const double grey_range[2],
                        slice_view *slice) {
    const composition *shown = self->now->composed;
    const size_t count = (size_t)plane->pixels[0] * (size_t)plane->pixels[1];
    if (!same_bytes(plane, &slice->plane, sizeof *plane)) {
        slice_view_free(slice);
        slice->plane = *plane;
    }
    /* A lone grey layer is the same under any look. */
    const bool is_plain =
        shown->count == 1 && session_grey_layer(self) == 0 && !shown->layers->hidden;
    const unsigned serial = is_plain ? 0 : self->looks_serial;
    bool changed = slice->looks_serial != serial ||
                   !same_bytes(grey_range, slice->grey_range, sizeof slice->grey_range);
    if (!slice->pixels && !(slice->pixels = malloc(count * sizeof *slice->pixels)))
        return false;
    for (int i = 0; i < shown->count; i++) {
        if (slice->volume_ids[i] == shown->layers[i].volume->id)
            continue;
        if (!slice->values[i] && !(slice->values[i] = malloc(count * sizeof **slice->values)))
            return false;
        sample_plane(self, i, plane, slice->values[i]);
        slice->volume_ids[i] = shown->layers[i].volume->id;
        changed = true;
    }
    slice->looks_serial = serial;
    memcpy(slice->grey_range, grey_range, sizeof slice->grey_range);
    if (changed)
        paint(self, slice, count);
    return changed;
}

void slice_view_free(slice_view *slice) {
    free(slice->pixels);
    for (int i = 0; i < VXM_MAX_LAYERS; i++)
        free(slice->values[i]);
    *slice = (slice_view){0};
}
