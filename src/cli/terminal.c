#include "cli/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/text.h"
#include "cli/signals.h"

static struct {
    bool silent, shown;
    double next_drawing;
} bar;

void terminal_erase_progress(void) {
    if (bar.shown)
        fputs("\r\033[K", stderr);
    bar.shown = false;
}

static bool show_progress(void *user, const char *stage, double fraction) {
    (void)user;
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    if (!bar.silent && seconds_now() >= bar.next_drawing && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%-14s [%-*.*s] %3.0f%%\033[K", stage, width, (int)(fraction * width),
                full, 100 * fraction);
        bar.shown = true;
        bar.next_drawing = seconds_now() + 0.1;
    }
    return !signals_ask_to_stop();
}

/* Prints a message with each `name` or `name=value` of a setting as a flag, ready to paste. */
static void print_message(const char *message) {
    char line[2 * VXM_MESSAGE_SIZE];
    text_builder text = text_begin(line, sizeof line);
    while (*message) {
        char name[32];
        int name_end = 0;
        const char *end = *message == '`' ? strchr(message + 1, '`') : NULL;
        if (end && sscanf(message, "`%31[a-z-]%n", name, &name_end) == 1 &&
            strchr("=`", message[name_end]) && vxm_setting_find(name)) {
            text_append(&text, "--%s", name);
            if (message[name_end] == '=')
                text_append(&text, " %.*s", (int)(end - message - name_end - 1),
                            message + name_end + 1);
            message = end + 1;
        } else {
            text_append(&text, "%c", *message++);
        }
    }
    fprintf(stderr, "voxmarch: %s\n", line);
}

static void show_note(void *user, const char *text) {
    (void)user;
    terminal_erase_progress();
    if (!bar.silent)
        print_message(text);
}

vxm_report terminal_report(void) {
    bar.next_drawing = seconds_now() + 0.4; /* quick work needs no bar */
    return (vxm_report){.progress = show_progress, .note = show_note};
}

vxm_report terminal_begin(void) {
    /* Reading or writing an O_PATH descriptor fails just as if it were still closed. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_PATH);
    signals_catch();
    return terminal_report();
}

void terminal_silence(void) {
    bar.silent = true;
}

vxm_status fail(vxm_report *report, vxm_status status, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(report->message, sizeof report->message, format, values);
    va_end(values);
    vxm_make_printable(report->message);
    return status;
}

vxm_status fail_out_of_memory(vxm_report *report) {
    return fail(report, VXM_ERROR_MEMORY, "out of memory; close other programs or raise the limit");
}

int terminal_finish(vxm_status status, const vxm_report *report) {
    terminal_erase_progress();
    /* Ctrl-C reaches ffmpeg too, whose failure is then no news. */
    if (status != VXM_OK)
        print_message(signals_ask_to_stop() ? "cancelled" : report->message);
    signals_stop_if_asked();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "voxmarch: cannot write to standard output: %s\n", strerror(errno));
        return 1;
    }
    return status == VXM_OK ? 0 : status == VXM_ERROR_ARGUMENT ? 2 : 1;
}
