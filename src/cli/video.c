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
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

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
    char path[PATH_MAX], temporary[PATH_MAX + 32];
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
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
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
    char options[512], target[sizeof film->temporary + 8];
    snprintf(
        options, sizeof options,
        "ffmpeg -nostdin -loglevel error -y -f rawvideo -pixel_format yuv420p -video_size %dx%d "
        "-framerate 30 " BT709 " -i pipe:0 " BT709 " %s",
        yuv_even(size[0]), yuv_even(size[1]), container_of(film->name)->options);
    /* With this prefix, no name can pass for an option or a protocol. */
    snprintf(target, sizeof target, "file:%s", film->temporary);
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
    const int error = posix_spawnp(&film->encoder, "ffmpeg", &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Returns 0 or an errno. */
static int connect_encoder(video *film, const int size[2]) {
    if (!realpath(film->name, film->path)) /* a link is written through */
        snprintf(film->path, sizeof film->path, "%s", film->name);
    const char *slash = strrchr(film->path, '/');
    snprintf(film->temporary, sizeof film->temporary, "%.*s.voxmarch-%d-video.tmp",
             slash ? (int)(slash + 1 - film->path) : 0, film->path, getpid());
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

vxm_status video_start(const char *path, const int size[2], video **started, vxm_report *report) {
    video *film = *started = malloc(sizeof *film);
    if (!film)
        return fail(report, VXM_ERROR_MEMORY, "out of memory; close other programs");
    *film = (video){.name = path,
                    .pipe = -1,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .frame_added = PTHREAD_COND_INITIALIZER};
    const int error = connect_encoder(film, size);
    if (error == 0)
        return VXM_OK;
    close(film->pipe);
    close(film->messages);
    free(film);
    return fail(report, VXM_ERROR_UNAVAILABLE,
                "%s: cannot start ffmpeg: %s; check its installation", path, strerror(error));
}

static bool write_all(int descriptor, const uint8_t *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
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
    else if (!write_all(film->pipe, planes, size))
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
    return fail(report, VXM_ERROR_FILE,
                "%.1024s: ffmpeg could not write it; try another ending, or .png for numbered "
                "pictures%s%s",
                film->name, *said ? ". It said:\n" : "", said);
}

vxm_status video_finish(video *film, vxm_status status, vxm_report *report) {
    if (status != VXM_OK && status != VXM_ERROR_FILE)
        kill(film->encoder, SIGKILL);
    close(film->pipe);
    int outcome = -1;
    while (waitpid(film->encoder, &outcome, 0) < 0 && errno == EINTR)
        continue;
    if (status == VXM_ERROR_FILE || (status == VXM_OK && outcome != 0))
        status = fail_with_messages(film, report);
    if (status == VXM_OK && rename(film->temporary, film->path) != 0)
        status = fail(report, VXM_ERROR_FILE, "%s: cannot write it: %s; choose another name",
                      film->name, strerror(errno));
    if (status != VXM_OK)
        unlink(film->temporary);
    close(film->messages);
    free(film);
    return status;
}
