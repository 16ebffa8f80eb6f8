#include "cli/signals.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "voxmarch.h"

enum { LINE_SIZE = PATH_MAX + 128 };

static atomic_int deferred_signal;

/* A signal handler may call neither stdio nor strtoul, hence these two. */

static bool read_line(int descriptor, char line[LINE_SIZE]) {
    size_t length = 0;
    for (char next; read(descriptor, &next, 1) == 1 && next != '\n';)
        if (length + 1 < LINE_SIZE)
            line[length++] = next;
    line[length] = '\0';
    return length > 0;
}

/* Moves `*cursor` past the number, and past the one character that ends it. */
static uintptr_t read_hexadecimal(const char **cursor) {
    static const char digits[] = "0123456789abcdef";
    uintptr_t value = 0;
    for (const char *digit; **cursor && (digit = strchr(digits, *(*cursor)++));)
        value = 16 * value + (uintptr_t)(digit - digits);
    return value;
}

/* The kernel knows the very file, which may be one that the input only names. NULL if unknown. */
static char *find_mapped_file(uintptr_t address, char line[LINE_SIZE]) {
    const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    char *path = NULL;
    while (!path && maps >= 0 && read_line(maps, line)) {
        const char *cursor = line;
        const uintptr_t start = read_hexadecimal(&cursor), end = read_hexadecimal(&cursor);
        if (start <= address && address < end)
            path = strchr(line, '/');
    }
    return path;
}

static void say(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(1);
}

static void explain_bus_error(int number, siginfo_t *facts, void *context) {
    (void)context;
    if (facts->si_code != BUS_ADRERR) { /* no mapped file's doing */
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    static atomic_flag explaining = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&explaining))
        pause(); /* many threads may fault, and the first ends them all */
    char line[LINE_SIZE], *path = find_mapped_file((uintptr_t)facts->si_addr, line);
    if (path)
        vxm_make_printable(path);
    say(isatty(STDERR_FILENO) ? "\r\033[Kvoxmarch: " : "voxmarch: ");
    say(path ? path : "the input");
    say(": it shrank or became unreadable while in use; try again once it is complete\n");
    _exit(1);
}

static void defer(int number) {
    deferred_signal = number;
}

sigset_t signals_to_stop(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction on_hangup;
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    return signals;
}

void signals_catch(void) {
    const sigset_t stopping = signals_to_stop();
    const struct sigaction once = {.sa_handler = defer, .sa_flags = (int)SA_RESETHAND};
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&stopping, number) == 1)
            sigaction(number, &once, NULL);
    const struct sigaction explain = {.sa_sigaction = explain_bus_error, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &explain, NULL);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if the parent left it ignored, ffmpeg's status would be lost */
}

bool signals_ask_to_stop(void) {
    return deferred_signal != 0;
}

void signals_stop_if_asked(void) {
    if (deferred_signal)
        raise(deferred_signal);
}
