/* Data elements, as part 5 of the DICOM standard encodes them: their bytes, tags and values. */
#pragma once

#include <zlib.h>

#include "base/input.h"
#include "base/text.h"
#include "formats/samples.h"

/* ---- Bytes ----------------------------------------------------------------------------------- */

enum { CURSOR_WINDOW = 8192 };

/* A file from front to back, inflated on the way if its syntax is a deflated one. The window is
 * small, so that the headers of thousands of files are read without their pixels. */
typedef struct {
    input_file file;
    uint64_t position; /* of the next byte, counting inflated bytes */
    size_t next, end;  /* the part of `window` that is still to be read */
    uint8_t window[CURSOR_WINDOW];

    bool inflating;
    z_stream inflater;
    uint64_t packed_position;
    uint8_t packed[CURSOR_WINDOW];
} dicom_cursor;

vxm_status cursor_open(dicom_cursor *cursor, const char *path, vxm_report *report);
void cursor_close(dicom_cursor *cursor);

/* All that follows the present position is deflated. */
vxm_status cursor_begin_inflating(dicom_cursor *cursor, vxm_report *report);

/* Shows the next `size` bytes, at most a window's, and stays before them. `*bytes` is NULL if the
 * file ends sooner. */
vxm_status cursor_peek(dicom_cursor *cursor, size_t size, const uint8_t **bytes,
                       vxm_report *report);

/* These fail if the file ends too soon. */
vxm_status cursor_read(dicom_cursor *cursor, void *bytes, size_t size, vxm_report *report);
vxm_status cursor_skip(dicom_cursor *cursor, uint64_t size, vxm_report *report);

/* ---- Elements -------------------------------------------------------------------------------- */

/* A tag is its group and its element number, as one number. */
#define TAG_ITEM 0xfffee000U
#define TAG_ITEM_END 0xfffee00dU
#define TAG_SEQUENCE_END 0xfffee0ddU
#define UNDEFINED_LENGTH 0xffffffffU

enum { PREAMBLE_SIZE = 132, DETECTION_SIZE = 1024 };

typedef struct {
    bool implicit; /* elements do not name their value representation, or VR */
    vxm_endian endian;
} element_syntax;

/* That of the items in pixel data, and of what a writer did not know the VR of. */
static const element_syntax IMPLICIT_LITTLE = {true, VXM_LITTLE_ENDIAN};

typedef struct {
    uint32_t tag, length;
    char vr[3]; /* empty if implicit */
} dicom_element;

/* Whether a file that starts with these bytes has the preamble and "DICM". */
bool has_preamble(const uint8_t *head, size_t size);

/* Whether it is DICOM, with a preamble or without. */
bool looks_like_dicom(const uint8_t *head, size_t size);

/* The syntax that a data set's first eight bytes show. Files often declare another. */
element_syntax syntax_of(const uint8_t bytes[8]);

/* Reads up to the element's value. */
vxm_status element_read(dicom_cursor *cursor, element_syntax syntax, dicom_element *element,
                        vxm_report *report);

/* ---- Values ---------------------------------------------------------------------------------- */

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
