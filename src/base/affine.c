#include "base/affine.h"

#include <string.h>

static void column_of(const double matrix[16], int column, double result[3]) {
    for (int row = 0; row < 3; row++)
        result[row] = matrix[4 * row + column];
}

void cross3(const double a[3], const double b[3], double result[3]) {
    for (int i = 0; i < 3; i++)
        result[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

void affine_from_spacing(const double spacing[3], double matrix[16]) {
    const double diagonal[16] = {[0] = spacing[0], [5] = spacing[1], [10] = spacing[2], [15] = 1};
    memcpy(matrix, diagonal, sizeof diagonal);
}

void affine_spacing(const double matrix[16], double spacing[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double column[3];
        column_of(matrix, axis, column);
        spacing[axis] = length3(column);
    }
}

double affine_shortest_axis(const double matrix[16]) {
    double lengths[3];
    affine_spacing(matrix, lengths);
    return fmin(lengths[0], fmin(lengths[1], lengths[2]));
}

bool affine_invert(const double matrix[16], double inverse[16]) {
    double columns[4][3], spacing[3];
    for (int column = 0; column < 4; column++)
        column_of(matrix, column, columns[column]);
    affine_spacing(matrix, spacing);

    for (int row = 0; row < 3; row++) {
        double normal[3];
        cross3(columns[(row + 1) % 3], columns[(row + 2) % 3], normal);
        const double determinant = dot3(normal, columns[row]);
        if (!(fabs(determinant) > 1e-6 * spacing[0] * spacing[1] * spacing[2]))
            return false;
        for (int column = 0; column < 3; column++)
            inverse[4 * row + column] = normal[column] / determinant;
        inverse[4 * row + 3] = -dot3(normal, columns[3]) / determinant;
        inverse[12 + row] = 0;
    }
    inverse[15] = 1;
    return isfinite(inverse[3] + inverse[7] + inverse[11]);
}

void affine_vector(const double matrix[16], const double vector[3], double result[3]) {
    for (int row = 0; row < 3; row++)
        result[row] = dot3(&matrix[4 * row], vector);
}

void affine_point(const double matrix[16], const double point[3], double result[3]) {
    affine_vector(matrix, point, result);
    for (int row = 0; row < 3; row++)
        result[row] += matrix[4 * row + 3];
}

double affine_box_radius(const double matrix[16], const int dims[3]) {
    double longest = 0;
    for (int flipped = 0; flipped < 4; flipped++) {
        double diagonal[3], in_world[3];
        for (int axis = 0; axis < 3; axis++)
            diagonal[axis] = axis == flipped ? -dims[axis] : dims[axis];
        affine_vector(matrix, diagonal, in_world);
        longest = fmax(longest, length3(in_world));
    }
    return longest / 2;
}
