/* Three lanes that make a position, a direction or a colour. */
#pragma once

typedef struct {
    real x, y, z;
} vec3;

MARCH_INLINE vec3 vec3_of(real x, real y, real z) {
    const vec3 result = {x, y, z};
    return result;
}

MARCH_INLINE vec3 vec3_from(const float parts[3]) {
    return vec3_of(spread(parts[0]), spread(parts[1]), spread(parts[2]));
}

MARCH_INLINE vec3 vec3_all(float value) {
    return vec3_of(spread(value), spread(value), spread(value));
}

MARCH_INLINE vec3 scaled(vec3 a, real factor) {
    return vec3_of(a.x * factor, a.y * factor, a.z * factor);
}

MARCH_INLINE vec3 times(vec3 a, vec3 b) {
    return vec3_of(a.x * b.x, a.y * b.y, a.z * b.z);
}

MARCH_INLINE vec3 along(vec3 start, vec3 stride, real steps) {
    return vec3_of(start.x + stride.x * steps, start.y + stride.y * steps,
                   start.z + stride.z * steps);
}

MARCH_INLINE real dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

MARCH_INLINE vec3 normalised(vec3 a) {
    return scaled(a, inverse_root(greater(dot(a, a), spread(1e-37f))));
}

MARCH_INLINE vec3 choose3(mask condition, vec3 if_so, vec3 if_not) {
    return vec3_of(choose(condition, if_so.x, if_not.x), choose(condition, if_so.y, if_not.y),
                   choose(condition, if_so.z, if_not.z));
}

MARCH_INLINE vec3 transformed(const float matrix[3][3], vec3 a) {
    return vec3_of(dot(vec3_from(matrix[0]), a), dot(vec3_from(matrix[1]), a),
                   dot(vec3_from(matrix[2]), a));
}

MARCH_INLINE vec3 transformed_by_transpose(const float matrix[3][3], vec3 a) {
    return along(along(scaled(vec3_from(matrix[0]), a.x), vec3_from(matrix[1]), a.y),
                 vec3_from(matrix[2]), a.z);
}

MARCH_INLINE vec3 rgb_of(rgba color) {
    return vec3_of(color.red, color.green, color.blue);
}

MARCH_INLINE rgba rgba_of(vec3 rgb, real alpha) {
    const rgba color = {rgb.x, rgb.y, rgb.z, alpha};
    return color;
}
