#include "cli/video.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/whole_file.h"
#include "cli/terminal.h"
#include "cli/yuv.h"

#define BT709 "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv"
#define H264 "-preset superfast -crf 18 "

/* The codec is ffmpeg's own choice for the container: H.264 or VP9, in most builds. */
typedef struct {
    const char *ending, *options;
} container;

static const container CONTAINERS[] = {
    {".mp4", H264 "-movflags +faststart -f mp4"},
    {".mov", H264 "-movflags +faststart -f mov"},
    {".mkv", H264 "-f matroska"},
    {".webm", "-crf 24 -b:v 0 -deadline realtime -cpu-used 6 -row-mt 1 -f webm"},
    {".gif", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse -f gif"},
    {NULL, NULL},
};

struct video {
    const char *name;
    whole_file file;
    pid_t encoder;
    int pipe, messages; /* its standard input, and a file with all that it prints */

    pthread_mutex_t lock;
    pthread_cond_t frame_added;
    int next_frame;
};

static const container *container_of(const char *path) {
    const char *dot = strrchr(path, '.');
    const container *found = CONTAINERS;
    while (found->ending && !(dot && strcasecmp(dot, found->ending) == 0))
        found++;
    return found;
}

bool video_is_named(const char *path) {
    return container_of(path)->ending != NULL;
}

vxm_status video_check(const char *path, vxm_report *report) {
    if (is_written_directly(path))
        return fail(report, VXM_ERROR_FILE,
                    "%s: a video needs an ordinary file; choose another name", path);
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin"; *folder;) {
        const int length = (int)strcspn(folder, ":");
        char program[PATH_MAX];
        snprintf(program, sizeof program, "%.*s%sffmpeg", length, folder, length ? "/" : "");
        if (access(program, X_OK) == 0)
            return VXM_OK;
        folder += length + (folder[length] == ':');
    }
    return fail(report, VXM_ERROR_UNAVAILABLE,
                "%s: a video needs ffmpeg, which is not on the PATH; install it, or end the name "
                "with .png for numbered pictures",
                path);
}

/* Returns 0 or an errno. */
static int spawn_encoder(video *film, const int size[2], int input) {
    char options[512], target[PATH_MAX + 8];
    /* Without -xerror, a disk that fills at the very end would pass for success. */
    snprintf(options, sizeof options,
             "ffmpeg -nostdin -loglevel error -xerror -y -f rawvideo -pixel_format yuv420p "
             "-video_size %dx%d -framerate 30 " BT709 " -i pipe:0 " BT709 " %s",
             yuv_even(size[0]), yuv_even(size[1]), container_of(film->name)->options);
    /* With this prefix, no name can pass for an option or a protocol. */
    snprintf(target, sizeof target, "file:%s",
             *film->file.temporary ? film->file.temporary : "/proc/self/fd/3");
    char *words[64] = {0}, *rest = options;
    size_t count = 0;
    while (rest)
        words[count++] = strsep(&rest, " ");
    words[count] = target;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, film->messages, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, film->messages, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, film->file.descriptor, 3);
    const int error = posix_spawnp(&film->encoder, "ffmpeg", &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Returns 0 or an errno. */
static int connect_encoder(video *film, const int size[2]) {
    int ends[2];
    film->messages = memfd_create("ffmpeg", MFD_CLOEXEC);
    if (film->messages < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    film->pipe = ends[1];
    fcntl(film->pipe, F_SETPIPE_SZ, 1 << 20); /* fewer switches between the two programs */
    signal(SIGPIPE, SIG_IGN);                 /* if ffmpeg stops, a write fails instead */
    const int error = spawn_encoder(film, size, ends[0]);
    close(ends[0]);
    return error;
}

static vxm_status explain(const video *film, int cause, vxm_report *report) {
    if (!cause)
        return VXM_OK;
    return fail(report, VXM_ERROR_FILE, "%.1024s: cannot write it: %s; %s", film->name,
                strerror(cause), whole_file_remedy(cause));
}

static vxm_status start(video *film, const int size[2], vxm_report *report) {
    TRY(explain(film, whole_file_open(&film->file, film->name), report));
    const int cause = connect_encoder(film, size);
    if (!cause)
        return VXM_OK;
    close(film->pipe);
    close(film->messages);
    whole_file_discard(&film->file);
    return fail(report, VXM_ERROR_UNAVAILABLE,
                "%s: cannot start ffmpeg: %s; check its installation", film->name, strerror(cause));
}

vxm_status video_start(const char *path, const int size[2], video **started, vxm_report *report) {
    video *film = *started = malloc(sizeof *film);
    if (!film)
        return fail_out_of_memory(report);
    *film = (video){.name = path,
                    .pipe = -1,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .frame_added = PTHREAD_COND_INITIALIZER};
    const vxm_status status = start(film, size, report);
    if (status != VXM_OK)
        free(film);
    return status;
}

vxm_status video_add(video *film, int frame, const vxm_image *image, vxm_report *report) {
    size_t size;
    uint8_t *planes = yuv_from_image(image, &size);
    pthread_mutex_lock(&film->lock);
    while (film->next_frame != frame)
        pthread_cond_wait(&film->frame_added, &film->lock);
    vxm_status status = VXM_OK;
    if (!planes)
        status = fail(report, VXM_ERROR_MEMORY, "out of memory; try a smaller --size");
    else if (write_all(film->pipe, planes, size) != 0)
        status = VXM_ERROR_FILE; /* video_finish gives ffmpeg's reason */
    film->next_frame++;
    pthread_cond_broadcast(&film->frame_added);
    pthread_mutex_unlock(&film->lock);
    free(planes);
    return status;
}

static vxm_status fail_with_messages(const video *film, vxm_report *report) {
    char said[600] = "";
    const ssize_t length = pread(film->messages, said, sizeof said - 1, 0);
    if (length > 0 && said[length - 1] == '\n')
        said[length - 1] = '\0';
    if (strstr(said, strerror(ENOSPC)))
        return explain(film, ENOSPC, report);
    return fail(report, VXM_ERROR_FILE,
                "%.1024s: ffmpeg could not write it; try another ending, or .png for numbered "
                "pictures%s%s",
                film->name, *said ? ". It said:\n" : "", said);
}

static vxm_status check_cancelled(vxm_report *report) {
    const bool goes_on = report->progress(report->user, "encoding", 1);
    return goes_on ? VXM_OK : fail(report, VXM_CANCELLED, "cancelled");
}

/* A `status` of VXM_ERROR_FILE means that ffmpeg has stopped reading. */
static vxm_status await_encoder(video *film, vxm_status status, vxm_report *report) {
    close(film->pipe);
    int outcome = -1;
    do {
        if (status == VXM_OK)
            status = check_cancelled(report);
        if (status != VXM_OK && status != VXM_ERROR_FILE)
            kill(film->encoder, SIGKILL);
    } while (waitpid(film->encoder, &outcome, 0) < 0 && errno == EINTR);
    const bool failed = status == VXM_ERROR_FILE || (status == VXM_OK && outcome != 0);
    return failed ? fail_with_messages(film, report) : status;
}

vxm_status video_finish(video *film, vxm_status status, vxm_report *report) {
    status = await_encoder(film, status, report);
    if (status == VXM_OK)
        status = explain(film, whole_file_flush(&film->file), report);
    if (status == VXM_OK)
        status = check_cancelled(report);
    if (status == VXM_OK)
        status = explain(film, whole_file_keep(&film->file), report);
    else
        whole_file_discard(&film->file);
    close(film->messages);
    free(film);
    return status;
}
