#include "remote/pictures.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/input.h"
#include "image/image.h"

/* ---- Taking frames --------------------------------------------------------------------------- */

static void deliver(void *user, const frame_info *frame, const vxm_image *image,
                    const vxm_image *overlay) {
    picture_set *self = user;
    pthread_mutex_lock(&self->lock);
    self->is_new = slice_frame_fill(&self->delivered, frame, image, overlay);
    pthread_mutex_unlock(&self->lock);
    self->waker->wake(self->waker->user);
}

vxm_status pictures_begin(picture_set *self, session *source, vxm_report *report) {
    *self = (picture_set){.lock = PTHREAD_MUTEX_INITIALIZER, .waker = &source->options};
    TRY(session_attach_sink(source, &(frame_sink){.user = self, .deliver = deliver}, report));
    return session_attach_slices(source, report);
}

void pictures_end(picture_set *self) {
    for (pane_picture *each = self->panes; each < self->panes + PANE_COUNT; each++) {
        slice_frame_free(&each->frame);
        buffer_free(&each->jpeg.room);
    }
    slice_frame_free(&self->delivered);
    vxm_image_destroy(self->scratch);
    free(self->png);
}

static bool take_delivered(picture_set *self, slice_frame *frame) {
    pthread_mutex_lock(&self->lock);
    const bool is_new = self->is_new;
    if (is_new) {
        const slice_frame spent = *frame;
        *frame = self->delivered;
        self->delivered = spent;
    }
    self->is_new = false;
    pthread_mutex_unlock(&self->lock);
    return is_new;
}

/* Both have straight alpha. */
static void blend_over(uint8_t below[4], const uint8_t above[4], float share) {
    const float cover = share * (float)above[3] / 255, rest = (1 - cover) * (float)below[3] / 255;
    for (int i = 0; i < 3; i++)
        below[i] =
            (uint8_t)((cover * (float)above[i] + rest * (float)below[i]) / (cover + rest) + 0.5f);
    below[3] = (uint8_t)(255 * (cover + rest) + 0.5f);
}

/* The overlay has the full size, so in a small draft each of its pixels covers a share of one. */
static void draw_overlay(slice_frame *frame) {
    const int *size = frame->info.size, *pixels = frame->info.pixels;
    const float share = (float)(pixels[0] * pixels[1]) / (float)(size[0] * size[1]);
    const uint8_t *above = frame->overlay;
    for (int y = 0; y < size[1]; y++) {
        uint8_t *row = frame->picture + 4 * (size_t)pixels[0] * (size_t)(y * pixels[1] / size[1]);
        for (int x = 0; x < size[0]; x++, above += 4)
            if (above[3] > 0)
                blend_over(row + 4 * (size_t)(x * pixels[0] / size[0]), above, share);
    }
}

void pictures_collect(picture_set *self, session *source, double now) {
    self->is_opaque = session_view(source)->background[3] == 1;
    for (int i = 0; i < PANE_COUNT; i++) {
        pane_picture *each = &self->panes[i];
        if (!(i == 0 ? take_delivered(self, &each->frame)
                     : session_take_slice(source, i - 1, &each->frame)))
            continue;
        if (each->frame.info.has_overlay)
            draw_overlay(&each->frame);
        each->arrived = now;
        each->jpeg_level = -1;
    }
}

/* ---- Drafts ---------------------------------------------------------------------------------- */

/* Each takes about two thirds of the bytes of the one before. */
static const struct {
    int quality, shrink;
} LEVELS[] = {{88, 1}, {75, 1}, {50, 1}, {75, 2}, {50, 2}, {60, 3}, {60, 4}, {50, 6}, {40, 8}};

enum { COARSEST = COUNT_OF(LEVELS) - 1 };

/* Each pixel becomes the mean of a square of them, over black, as a JPEG has no alpha. */
static void shrink_into(vxm_image *small, const slice_frame *frame, int factor) {
    const size_t pitch = 4 * (size_t)frame->info.pixels[0];
    const float scale = 1 / (255 * (float)(factor * factor));
    uint8_t *out = small->pixels.bytes;
    for (int y = 0; y < small->height; y++) {
        const uint8_t *corner = frame->picture + pitch * (size_t)(y * factor);
        for (int x = 0; x < small->width; x++, out += 4, corner += 4 * (size_t)factor) {
            int sums[4] = {0};
            for (const uint8_t *row = corner; row < corner + pitch * (size_t)factor; row += pitch)
                for (const uint8_t *in = row; in < row + 4 * (size_t)factor; in += 4)
                    for (int i = 0; i < 4; i++)
                        sums[i] += in[i] * in[3];
            for (int i = 0; i < 4; i++)
                out[i] = (uint8_t)((float)sums[i] * scale + 0.5f);
        }
    }
}

static vxm_status encode_at(picture_set *self, pane_picture *of, int level, vxm_report *report) {
    if (of->jpeg_level == level)
        return VXM_OK;
    of->jpeg_level = -1;
    const frame_info *info = &of->frame.info;
    /* A draft may have come small already. */
    const int factor = clamp_int(LEVELS[level].shrink * info->pixels[0] / info->size[0], 1,
                                 min_int(info->pixels[0], info->pixels[1]));
    const int size[2] = {info->pixels[0] / factor, info->pixels[1] / factor};
    const uint8_t *pixels = of->frame.picture;
    if (factor > 1 || !self->is_opaque) {
        TRY(image_resize(&self->scratch, size[0], size[1], report));
        shrink_into(self->scratch, &of->frame, factor);
        pixels = self->scratch->pixels.bytes;
    }
    TRY(jpeg_encode(pixels, size, LEVELS[level].quality, &of->jpeg, report));
    of->jpeg_level = level;
    return VXM_OK;
}

vxm_status pictures_draft(picture_set *self, pane_picture *of, double budget, int *level,
                          encoded *jpeg, vxm_report *report) {
    TRY(encode_at(self, of, *level, report));
    while ((double)of->jpeg.size > 2 * budget && *level < COARSEST) {
        *level = min_int(*level + 2, COARSEST);
        TRY(encode_at(self, of, *level, report));
    }
    *jpeg = (encoded){of->jpeg.room.bytes, of->jpeg.size};
    const double share = (double)jpeg->size / budget;
    *level = clamp_int(*level + (share > 1) - (share < 0.55), 0, COARSEST);
    return VXM_OK;
}

/* ---- At rest --------------------------------------------------------------------------------- */

vxm_status memory_file_open(memory_file *file, vxm_report *report) {
    file->descriptor = memfd_create("voxmarch", MFD_CLOEXEC);
    if (file->descriptor < 0)
        return FAIL(report, VXM_ERROR_MEMORY, "cannot make a file in memory: %s", strerror(errno));
    snprintf(file->path, sizeof file->path, "/proc/self/fd/%d", file->descriptor);
    return VXM_OK;
}

uint8_t *memory_file_take(memory_file *file, size_t *size) {
    const off_t end = lseek(file->descriptor, 0, SEEK_END);
    input_file input = {file->descriptor, .size = *size = end > 0 ? (size_t)end : 0};
    uint8_t *bytes = malloc(*size + 1);
    if (bytes && input_read(&input, 0, bytes, *size, NULL) != VXM_OK) {
        free(bytes);
        bytes = NULL;
    }
    input_close(&input);
    file->descriptor = -1;
    return bytes;
}

vxm_status pictures_band(picture_set *self, const pane_picture *of, int top, int rows, encoded *png,
                         vxm_report *report) {
    const size_t pitch = 4 * (size_t)of->frame.info.pixels[0];
    TRY(image_resize(&self->scratch, of->frame.info.pixels[0], rows, report));
    memcpy(self->scratch->pixels.bytes, of->frame.picture + pitch * (size_t)top,
           pitch * (size_t)rows);
    memory_file file;
    TRY(memory_file_open(&file, report));
    const vxm_status status = vxm_image_write_png(self->scratch, file.path, report);
    free(self->png);
    png->bytes = self->png = memory_file_take(&file, &png->size);
    TRY(status);
    return png->bytes ? VXM_OK : FAIL_OUT_OF_MEMORY(report);
}
