/* Vectors of three doubles, and 4x4 affine matrices stored by rows. */
#pragma once

#include <math.h>
#include <stdbool.h>

static inline double dot3(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double length3(const double a[3]) {
    return sqrt(dot3(a, a));
}

void cross3(const double a[3], const double b[3], double result[3]);

void affine_from_spacing(const double spacing[3], double matrix[16]);

/* The lengths of the matrix's three axes. */
void affine_spacing(const double matrix[16], double spacing[3]);
double affine_shortest_axis(const double matrix[16]);

/* False if the matrix is not finite, or all but flattens space. */
bool affine_invert(const double matrix[16], double inverse[16]);

/* `result` must not be the argument. */
void affine_point(const double matrix[16], const double point[3], double result[3]);
void affine_vector(const double matrix[16], const double vector[3], double result[3]);

/* Half the longest of the four diagonals of a box of voxels, which differ if it is sheared. */
double affine_box_radius(const double matrix[16], const int dims[3]);
