/* Data elements, as part 5 of the DICOM standard encodes them. */
#pragma once

#include "formats/common/samples.h"
#include "formats/dicom/cursor.h"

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
