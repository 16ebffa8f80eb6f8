/* Pyramids that are read on demand, from a made-up source that counts the chunks it decodes. */
#include "../session/client.h"
#include "base/numbers.h"
#include "volume/pyramid.h"

enum { CHUNK = 16, PEAK = 4000, SPECK = 60000 };

/* Two soft balls, and a speck that only the finest level has. All the rest is not stored. */
typedef struct {
    int side;
    atomic_int decoded[MAX_LEVELS];
    atomic_uint layers_decoded; /* a bit for each layer of the finest level's chunks */
    const vxm_team *team;
} store;

static const double RADIUS = 24, CENTRES[2][3] = {{40, 40, 40}, {100, 90, 80}};
static const int SPECK_AT = 56;

static double distance_to_ball(const double point[3]) {
    double least = INFINITY;
    for (int i = 0; i < 2; i++)
        least = fmin(least, hypot(hypot(point[0] - CENTRES[i][0], point[1] - CENTRES[i][1]),
                                  point[2] - CENTRES[i][2]));
    return least;
}

static bool lacks_chunk(void *state, const array_chunk *chunk) {
    (void)state;
    const double side = CHUNK << chunk->level;
    double middle[3];
    for (int axis = 0; axis < 3; axis++)
        middle[axis] = ((double)chunk->index[axis] + 0.5) * side;
    return distance_to_ball(middle) > RADIUS + side;
}

static vxm_status read_chunk(void *state, void *scratch, const vxm_dataset *dataset,
                             array_chunk *chunk, void *voxels, vxm_report *report) {
    (void)scratch, (void)dataset, (void)report;
    uint16_t *values = voxels;
    values[0] = 0;
    if ((chunk->is_uniform = lacks_chunk(state, chunk)))
        return VXM_OK;
    ((store *)state)->decoded[chunk->level]++;
    ((store *)state)->layers_decoded |= chunk->level == 0 ? 1U << chunk->index[2] : 0;
    for (int i = 0; i < CHUNK * CHUNK * CHUNK; i++) {
        double at[3];
        for (int axis = 0, rest = i; axis < 3; axis++, rest /= CHUNK)
            at[axis] =
                ((double)(chunk->box.first[axis] + rest % CHUNK) + 0.5) * (1 << chunk->level) - 0.5;
        const bool is_speck = at[0] == SPECK_AT && at[1] == SPECK_AT && at[2] == SPECK_AT;
        values[i] =
            is_speck ? SPECK : (uint16_t)(PEAK * fmax(0, 1 - distance_to_ball(at) / RADIUS));
    }
    return VXM_OK;
}

static vxm_volume *open_store(store *from, const char *flags) {
    static const source_ops ops = {.read_chunk = read_chunk, .lacks_chunk = lacks_chunk};
    vxm_read_options options = read_options(flags);
    options.on_demand = true;
    options.team = from->team;
    vxm_report report = {0};
    vxm_dataset file = dataset_blank("made-up"), selected;
    const int64_t side = from->side;
    assert_ok(source_create(&file, "store", &options, &report), &report);
    assert_ok(dataset_set_axes(&file, VXM_UINT16, "xyz", (int64_t[]){side, side, side}, &report),
              &report);
    dataset_set_chunks(&file, (int64_t[]){CHUNK, CHUNK, CHUNK});
    dataset_set_source(&file, (source_setup){&ops, .state = from});
    for (int64_t size = side / 2; size >= CHUNK; size /= 2) {
        pyramid_level level = {{size, size, size}, .chunks = {CHUNK, CHUNK, CHUNK}};
        for (int axis = 0; axis < 3; axis++)
            level_set_scale(&level, axis, (double)side / (double)size);
        assert_ok(dataset_add_level(&file, &level, &report), &report);
    }
    assert_ok(dataset_select(&file, &options, max_int((int)options.level, 0), &selected, &report),
              &report);
    vxm_volume *volume;
    assert_ok(volume_read(&selected, &options, 0, &volume, &report), &report);
    dataset_release(&file);
    return volume;
}

#define LOOK "tf=relative,0:blue:0,0.1:0,1:white:0.2 range=0,4000 shade=none "
#define ON_DEMAND "memory=3M" /* of which the finest level would take more than a quarter */

static void a_large_level_is_estimated_without_reading_it(void **state) {
    (void)state;
    store made = {.side = 128};
    vxm_volume *estimated = open_store(&made, ON_DEMAND);
    assert_int_equal(made.decoded[0], 0);
    assert_true(estimated->info.estimated && estimated->info.max < PEAK);
    assert_int_equal(estimated->info.dims[0], 128);
    assert_near(vxm_volume_value(estimated, SPECK_AT, SPECK_AT, SPECK_AT), SPECK, 0);
    vxm_volume *exact = open_store(&made, "");
    assert_true(!exact->info.estimated && exact->info.max == SPECK);
    assert_near(estimated->info.mean, exact->info.mean, 0.02 * exact->info.mean);
    vxm_volume_destroy(estimated);
    vxm_volume_destroy(exact);
}

static void bricks_give_the_picture_of_the_whole_level(void **state) {
    (void)state;
    store made = {.side = 128};
    vxm_volume *paged = open_store(&made, ON_DEMAND), *whole = open_store(&made, "");
    const char *const styles[] = {"",
                                  "mode=mip",
                                  "ortho=on shade=phong",
                                  "mode=average",
                                  "mode=iso iso=900 clip=1,0,0,44",
                                  "mode=slice"};
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        const char *view = LOOK "size=64x48 zoom=7 target=44,44,44 azimuth=25 elevation=10";
        assert_alike(render(paged, "%s %s", view, styles[i]),
                     render(whole, "%s %s", view, styles[i]), 48, styles[i]);
    }
    vxm_volume_destroy(paged);
    vxm_volume_destroy(whole);
}

/* It is past the estimated range, and in a part that the overview shows as empty. */
static void estimates_hide_no_voxel(void **state) {
    (void)state;
    store made = {.side = 128};
    vxm_volume *volume = open_store(&made, ON_DEMAND);
    const char *view =
        "size=33x33 zoom=30 target=56,56,56 azimuth=0 elevation=0 ortho=on range=0,60000";
    assert_near(centre_of(render(volume, "%s mode=mip tf=gray step=0.05", view), RED), 1, 0.05);
    assert_true(
        centre_of(render(volume, "%s shade=none tf=relative,0:white:0,0.3:0,0.4:1,1:white:1", view),
                  RED) > 0.9);
    vxm_volume_destroy(volume);
}

static void only_what_is_in_view_is_read(void **state) {
    (void)state;
    store made = {.side = 2048};
    vxm_volume *volume = open_store(&made, "memory=8M");
    vxm_image *image =
        render(volume, LOOK "size=48x48 zoom=100 target=40,40,40 azimuth=0 ortho=on");
    assert_false(is_blank(image));
    const int near_one_ball = made.decoded[0];
    vxm_image_destroy(image);
    vxm_image_destroy(
        render(volume, LOOK "size=48x48 zoom=100 target=900,900,900 azimuth=0 ortho=on"));
    assert_true(near_one_ball > 0);
    assert_int_equal(made.decoded[0], near_one_ball);
    vxm_volume_destroy(volume);
}

static void the_level_follows_the_size_of_a_pixel(void **state) {
    (void)state;
    store made = {.side = 128};
    vxm_volume *volume = open_store(&made, ON_DEMAND), *second = open_store(&made, "level=2");
    const double lengths[] = {0.1, 1.9, 2, 3.9, 4, 1e6};
    const int levels[] = {0, 0, 1, 1, 2, 3};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        assert_int_equal(pyramid_level_for(volume, lengths[i]), levels[i]);
    const char *view = LOOK "size=40x40 ortho=on"; /* 5.5 voxels a pixel */
    assert_alike(render(volume, "%s", view), render(second, "%s", view), INFINITY, "level 2");
    assert_int_equal(made.decoded[0], 0);
    vxm_volume_destroy(volume);
    vxm_volume_destroy(second);
}

/* A ray through a ball's middle meets the same matter at any level. */
static void opacity_counts_in_the_finest_voxels(void **state) {
    (void)state;
    store made = {.side = 128};
    for (int level = 0; level < 3; level++) {
        vxm_volume *volume =
            open_store(&made, (const char *[]){"level=0", "level=1", "level=2"}[level]);
        const double alpha = centre_of(
            render(volume, "size=3x3 zoom=200 ortho=on target=40,40,40 azimuth=0 elevation=0 "
                           "range=0,4000 shade=none tf=relative,0:white:0,1:white:0.02"),
            RED);
        assert_near(alpha, 1 - exp(-0.02 * RADIUS), level ? 0.04 : 0.01);
        vxm_volume_destroy(volume);
    }
}

/* For a member whose team sends it nothing. */
static bool sum_alone(void *user, double *values, size_t count) { /* NOLINT: a team's type */
    (void)user, (void)values, (void)count;
    return true;
}

static bool send_alone(void *user, const void *sent, void *received, size_t size) {
    (void)sent;
    memset(received, 0, size * (size_t)((vxm_team *)user)->size);
    return true;
}

static void a_member_of_a_team_reads_only_its_own_chunks(void **state) {
    (void)state;
    for (int rank = 0; rank < 4; rank++) {
        vxm_team team = {.rank = rank,
                         .size = 4,
                         .user = &team,
                         .sum = sum_alone,
                         .all_to_all = send_alone,
                         .gather = send_alone};
        store made = {.side = 128, .team = &team};
        vxm_volume *volume = open_store(&made, ON_DEMAND " level=0");
        vxm_image_destroy(render(volume, LOOK "size=32x32 azimuth=20"));
        const unsigned own = 3U << 2 * rank, with_margins = own | own << 1 | own >> 1;
        assert_int_not_equal(made.layers_decoded & own, 0);
        assert_int_equal(made.layers_decoded & ~with_margins, 0);
        vxm_volume_destroy(volume);
    }
}

static client *watch(const vxm_volume *volume, const char *flags) {
    client *self = calloc(1, sizeof *self);
    sem_init(&self->woken, 0, 0);
    const session_options options = {
        .machine = renderer_options(""), .wake = wake_client, .user = self};
    vxm_scene scene = vxm_default_scene();
    apply_flags(flags, NULL, &scene, NULL);
    vxm_document *wanted;
    assert_ok(vxm_document_create(&wanted, &self->report), &self->report);
    assert_ok(vxm_document_add_volume(wanted, volume, "store", &self->report), &self->report);
    document_take_scene(wanted, 0, &scene);
    assert_ok(session_create(&options, &self->session, &self->report), &self->report);
    COMMAND(session_open, wanted, false);
    COMMAND(session_attach_sink, &(frame_sink){.user = self, .deliver = keep_frame});
    vxm_document_destroy(wanted);
    assert_ok(settle(self), &self->report);
    return self;
}

static void a_session_shows_the_overview_and_then_what_is_in_view(void **state) {
    (void)state;
    const char *view = LOOK "zoom=100 target=40,40,40 azimuth=0 elevation=0 ortho=on";
    store made = {.side = 2048};
    vxm_volume *volume = open_store(&made, "memory=32M");
    client *self = watch(volume, view);
    assert_true(self->reduced_frames > 0 && !self->last.is_reduced && !self->last.is_draft);
    assert_true(made.decoded[0] > 0);
    vxm_image *expected = render_as_headless(volume, WIDTH, HEIGHT, view);
    assert_false(is_blank(expected));
    assert_memory_equal(self->pixels, vxm_image_pixels(expected), sizeof self->pixels);
    vxm_image_destroy(expected);

    const uint64_t loaded = self->last.bytes_loaded;
    set(self, "azimuth", "0.1");
    assert_int_equal(self->last.bytes_loaded, loaded);
    close_client(self);
    vxm_volume_destroy(volume);
}

int main(int count, char **words) {
    choose_device(count, words);
    enter_scratch_folder();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_level_is_estimated_without_reading_it),
        cmocka_unit_test(bricks_give_the_picture_of_the_whole_level),
        cmocka_unit_test(estimates_hide_no_voxel),
        cmocka_unit_test(only_what_is_in_view_is_read),
        cmocka_unit_test(the_level_follows_the_size_of_a_pixel),
        cmocka_unit_test(opacity_counts_in_the_finest_voxels),
        cmocka_unit_test(a_member_of_a_team_reads_only_its_own_chunks),
        cmocka_unit_test(a_session_shows_the_overview_and_then_what_is_in_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
