/* A video file, encoded by ffmpeg from frames on a pipe. */
#pragma once

#include "voxmarch.h"

typedef struct video video;

/* Whether the path ends as a video's does. */
bool video_is_named(const char *path);

/* Fails if there is no ffmpeg to run. */
vxm_status video_check(const char *path, vxm_report *report);

vxm_status video_start(const char *path, const int size[2], video **started, vxm_report *report);

/* Any thread may add a frame, and waits there until all earlier ones have been added. */
vxm_status video_add(video *film, int frame, const vxm_image *image, vxm_report *report);

/* Gives the file its name if `status` is VXM_OK, and removes it if not. Returns the outcome. */
vxm_status video_finish(video *film, vxm_status status, vxm_report *report);
