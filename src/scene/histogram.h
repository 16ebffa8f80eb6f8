/* The histogram of a survey, and what can be read from it. A "place" runs from 0 to 1 over it. */
#pragma once

#include "scene/value_scale.h"
#include "volume/survey.h"

enum { HISTOGRAM_BINS = 256 };

typedef struct {
    double shares[HISTOGRAM_BINS]; /* of all samples; values past an end count at that end */
} histogram;

void histogram_count(const volume_survey *survey, value_scale scale, histogram *counted);

/* Turns it into the histogram of the distance from its middle. */
void histogram_fold(histogram *values);

double histogram_share(const histogram *values, double from, double to);

/* The place that `fraction` of the values above `from` lie below. */
double histogram_quantile(const histogram *values, double from, double fraction);

/* The place that best parts the values between two places into two classes (Otsu's method). */
double histogram_split(const histogram *values, double from, double to);

/* The place of the fullest bin below `to`. */
double histogram_mode(const histogram *values, double to);

/* The place where the peak of the background, such as air and its noise, has died down. */
double histogram_background_end(const histogram *values);

/* The place of the lowest clear peak above `lowest`, which is the value of a material; or NaN. The
 * values below `from` play no part. */
double histogram_first_peak(const histogram *values, double from, double lowest);
