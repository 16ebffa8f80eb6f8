/* Makes the library's own calls fail: allocations, mappings, new threads, and CUDA's functions.
 *
 * These tests link a copy of the library in which each call to X goes to faulty_X, wherever
 * faulty_host.c or faulty_cuda.c has one. Calls that other libraries make are left alone. */
#pragma once

#include "support.h"

/* It must free all that it makes, and assert that its result is right if it returns VXM_OK. */
typedef vxm_status fallible_job(void *context, vxm_report *report);

/* Runs `job` with its first call failing, then its second, and so on until none does. Each run must
 * succeed or explain its failure, and must leak nothing. Then the same again, with every call
 * after the chosen one failing too. Returns the number of calls that the job makes. */
int fail_each_call(const char *what, fallible_job *job, void *context);

/* No more calls fail in this run. Returns whether any has. */
bool faults_stop(void);

/* The blocks, mappings and CUDA objects that the library holds. */
int held_count(void);

/* With CUDA: what the library takes for any OpenGL buffer from now on. */
void pretend_gl_buffer(void *device_pixels, size_t size);

/* ---- For the faulty_ functions ---- */

bool call_fails(const char *name);
void hold(const void *thing);
void release(const void *thing);
