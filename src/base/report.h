/* Failures, notes and progress, on their way to the caller's vxm_report.
 *
 * A message names a setting as `frame`, or with a value as `backend=cpu`, never as a flag: it may
 * be read in a window or in another language. The command line turns those into flags. */
#pragma once

#include "base/text.h"

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const vxm_status tried = (call);                                                           \
        if (tried != VXM_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

/* Sets the message and yields `status`. A macro, so that static analysis sees the status. */
#define FAIL(report, status, ...) (report_message(report, __VA_ARGS__), (status))

#define FAIL_OUT_OF_MEMORY(report)                                                                 \
    FAIL(report, VXM_ERROR_MEMORY, "out of memory; close other programs or raise the limit")

void report_message(vxm_report *report, const char *format, ...) PRINTF_LIKE(2);

/* If `status` is a failure, puts "SUBJECT: " before its message. Returns `status`. */
vxm_status report_about(vxm_report *report, vxm_status status, const char *subject);

void report_note(vxm_report *report, const char *format, ...) PRINTF_LIKE(2);

/* A report for one part of a longer job, whose progress it scales into `from` to `to`. */
typedef struct {
    vxm_report inner;
    vxm_report *outer;
    const char *stage;
    double from, to;
} report_part;

/* Returns the report to hand to that part. With no `stage`, the part names its own. */
vxm_report *report_part_begin(report_part *part, vxm_report *outer, const char *stage, double from,
                              double to);

/* Passes a failure's message on to the outer report. Returns `status`. */
vxm_status report_part_end(const report_part *part, vxm_status status);

/* VXM_OK to go on, or VXM_CANCELLED. */
vxm_status report_progress(vxm_report *report, const char *stage, double fraction);
