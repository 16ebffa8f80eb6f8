/* The types of number that files hold: each vxm_type, and three that are widened to one. */
#pragma once

#include "formats/common/samples.h"

typedef int element_type;

enum { ELEMENT_INT64 = VXM_FLOAT64 + 1, ELEMENT_UINT64, ELEMENT_FLOAT16 };

size_t element_size(element_type element);
vxm_type element_voxel_type(element_type element);

/* Knows the names of NRRD, MetaImage, VTK and .dat files. VXM_TYPE_AUTO for any other. */
element_type element_named(const char *name);

/* The value of a 16-bit float. */
double half_value(unsigned bits);

double element_value(const uint8_t *bytes, element_type element, vxm_endian endian);

/* Stores `value` in this machine's byte order. False if `type` is an integer and cannot hold it. */
bool element_store(double value, vxm_type type, uint8_t *bytes);
