/* Starts voxmarch-dicom, and hands it one compressed image at a time. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/module.h"
#include "base/output.h"
#include "base/report.h"
#include "formats/dicom/helper/protocol.h"
#include "formats/dicom/pixels.h"
#include "formats/format.h"

#define HELPER_NAME "voxmarch-dicom"

static const char *const CODEC_NAMES[] = {"JPEG", "JPEG-LS", "JPEG 2000"};

/* The process has no terminal output, none of the host's signal settings, and a group of its own,
 * so that Ctrl-C reaches the host alone. Returns an errno. */
static int spawn(char *path, int socket, pid_t *process) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);

    const int error =
        posix_spawn(process, path, &files, &attributes, (char *[]){path, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static vxm_status start(dicom_decoder *decoder, vxm_report *report) {
    char path[PATH_MAX];
    TRY(module_find_file(HELPER_NAME, "JPEG-compressed DICOM", path, report));
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(report, VXM_ERROR_FILE, "cannot connect to %s: %s", path, strerror(errno));
    int error = 0;
    for (int i = 0; i < 2; i++)
        if ((ends[i] = move_off_stdio(ends[i])) < 0)
            error = errno;
    pid_t process = 0;
    error = error ? error : spawn(path, ends[1], &process);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return FAIL(report, VXM_ERROR_FILE, "cannot start %s: %s", path, strerror(error));
    }
    *decoder = (dicom_decoder){process, ends[0]};
    return VXM_OK;
}

/* Returns the process's wait status, or 0 if the host has collected that already. */
static int finish(dicom_decoder *decoder) {
    shutdown(decoder->socket, SHUT_RDWR); /* a forked host may hold a copy */
    close(decoder->socket);
    int status = 0;
    while (waitpid(decoder->process, &status, 0) < 0 && errno == EINTR) {
    }
    *decoder = (dicom_decoder){0};
    return status;
}

void decoder_stop(dicom_decoder *decoder) {
    if (decoder->process)
        finish(decoder);
}

static vxm_status fail_after_death(dicom_decoder *decoder, const char *codec, vxm_report *report) {
    enum { LOADER_FAILED = 127 };
    if (errno == EAGAIN) /* it is alive, but silent */
        kill(decoder->process, SIGKILL);
    const int status = finish(decoder);
    if (WIFEXITED(status) && WEXITSTATUS(status) == LOADER_FAILED)
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    "its %s pixels need GDCM, which " HELPER_NAME " cannot load; install the "
                    "package libgdcm-dev",
                    codec);
    return FAIL(report, VXM_ERROR_FORMAT,
                "its %s data is corrupt: the decoder crashed or hung on it; copy or export it "
                "again",
                codec);
}

static bool exchange(int socket, const decode_request *request, const uint8_t *packed,
                     uint8_t *decoded, uint32_t *result) {
    /* Generous, as the process limits its own processor time. */
    const struct timeval patience = {.tv_sec = 6 * decode_seconds(request)};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return socket_send(socket, request, sizeof *request) &&
           socket_send(socket, packed, request->packed_size) &&
           socket_receive(socket, result, sizeof *result) &&
           (*result != DECODE_DONE || socket_receive(socket, decoded, request->decoded_size));
}

static decode_request request_for(const dicom_file *file, size_t packed_size) {
    decode_request request = {.protocol = DECODE_PROTOCOL,
                              .codec = file->coding - PIXELS_JPEG,
                              .columns = file->columns,
                              .rows = file->rows,
                              .samples = file->samples,
                              .bits_allocated = file->bits_allocated,
                              .bits_stored = file->bits_stored,
                              .is_signed = file->is_signed != 0,
                              .packed_size = packed_size,
                              .decoded_size = dicom_image_bytes(file)};
    memcpy(request.photometric, file->photometric, sizeof request.photometric - 1);
    return request;
}

vxm_status decoder_decode(dicom_decoder *decoder, const dicom_file *file, const uint8_t *packed,
                          size_t size, uint8_t *decoded, vxm_report *report) {
    const decode_request request = request_for(file, size);
    const char *codec = CODEC_NAMES[request.codec];
    if (!HAVE_GDCM)
        return fail_without_library("JPEG-compressed DICOM", "libgdcm-dev", report);
    /* Decoders make up the rest of an image that stops before its end marker. */
    uint32_t result = DECODE_CORRUPT;
    if (size <= INT32_MAX && memmem(packed, size, "\xff\xd9", 2)) {
        if (!decoder->process)
            TRY(start(decoder, report));
        if (!exchange(decoder->socket, &request, packed, decoded, &result))
            return fail_after_death(decoder, codec, report);
    }
    if (result == DECODE_OTHER_PROTOCOL)
        return FAIL(report, VXM_ERROR_UNAVAILABLE,
                    HELPER_NAME " is of another version; install voxmarch again");
    if (result == DECODE_OTHER_SHAPE)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its %s image is not the %dx%d pixels of %d bits that its header describes; "
                    "export it again",
                    codec, file->columns, file->rows, file->samples * file->bits_allocated);
    if (result != DECODE_DONE)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "its %s data is cut short or corrupt; copy or export it again", codec);
    return VXM_OK;
}
