#include "base/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void format_printable(char message[VXM_MESSAGE_SIZE], const char *format, va_list values) {
    c_vsnprintf(message, VXM_MESSAGE_SIZE, format, values);
    vxm_make_printable(message);
}

void report_message(vxm_report *report, const char *format, ...) {
    if (!report)
        return;
    char message[VXM_MESSAGE_SIZE]; /* a copy, as the old message may be among the values */
    va_list values;
    va_start(values, format);
    format_printable(message, format, values);
    va_end(values);
    memcpy(report->message, message, strlen(message) + 1);
}

vxm_status report_about(vxm_report *report, vxm_status status, const char *subject) {
    if (report && status != VXM_OK && status != VXM_CANCELLED)
        report_message(report, "%.1024s: %s", subject, report->message);
    return status;
}

void report_note(vxm_report *report, const char *format, ...) {
    if (!report || !report->note)
        return;
    char note[VXM_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    format_printable(note, format, values);
    va_end(values);
    report->note(report->user, note);
}

vxm_status report_progress(vxm_report *report, const char *stage, double fraction) {
    if (report && report->progress && !report->progress(report->user, stage, fraction))
        return FAIL(report, VXM_CANCELLED, "cancelled");
    return VXM_OK;
}

static bool forward_progress(void *user, const char *stage, double fraction) {
    const report_part *part = user;
    return report_progress(part->outer, part->stage ? part->stage : stage,
                           part->from + (part->to - part->from) * fraction) == VXM_OK;
}

static void forward_note(void *user, const char *text) {
    report_note(((const report_part *)user)->outer, "%s", text);
}

vxm_report *report_part_begin(report_part *part, vxm_report *outer, const char *stage, double from,
                              double to) {
    *part = (report_part){{forward_progress, forward_note, .user = part}, outer, stage, from, to};
    return &part->inner;
}

vxm_status report_part_end(const report_part *part, vxm_status status) {
    return status == VXM_OK ? status : FAIL(part->outer, status, "%s", part->inner.message);
}

const char *vxm_version(void) {
    return VOXMARCH_VERSION;
}
