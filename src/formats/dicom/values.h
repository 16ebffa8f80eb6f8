/* What an element's bytes mean: numbers, text, and the Siemens CSA header. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *vr; /* its value representation */
    char *bytes;    /* with a zero after them */
    size_t size;
    vxm_endian endian;
} dicom_value;

/* Takes the next number off the front of a value. False if there is none, or it is malformed. */
bool value_next_number(dicom_value *value, double *number);

/* Reads the first `count` numbers of a value. If it has fewer, `numbers` stay as they are. */
bool value_numbers(dicom_value value, size_t count, double *numbers);

/* The same, for the field of that name in a CSA header. */
void csa_numbers(const dicom_value *header, const char *name, size_t count, double *numbers);

/* Appends as UTF-8 the `bytes` of a file whose Specific Character Set is `terms`. */
void append_dicom_text(text_builder *text, const char *bytes, const char *terms);
