/* Starting a thread, with a message if that fails. */
#pragma once

#include <pthread.h>

#include "cli/terminal.h"

static inline vxm_status start_thread(pthread_t *thread, void *(*run)(void *), void *argument,
                                      vxm_report *report) {
    if (pthread_create(thread, NULL, run, argument) == 0)
        return VXM_OK;
    return fail(report, VXM_ERROR_MEMORY,
                "cannot start a thread; close other programs or raise the limit");
}
