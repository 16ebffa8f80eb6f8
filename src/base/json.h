/* JSON: read and written with json-c. */
#pragma once

#include <json-c/json.h>

#include "base/report.h"

enum { MAX_JSON_BYTES = 16 << 20 };

/* The caller releases `*root` with json_object_put. */
vxm_status json_parse(const char *text, json_object **root, vxm_report *report);

/* NULL unless `object` is an object whose member `key` has that type. */
json_object *json_member(const json_object *object, const char *key, json_type type);

/* NaN unless `value` is a number. */
double json_number(const json_object *value);

/* A member as a number, which is NaN if it is none, or `otherwise` if there is no such member. */
double json_number_at(const json_object *object, const char *key, double otherwise);

/* `otherwise` unless the member is a string. */
const char *json_text(const json_object *object, const char *key, const char *otherwise);

/* Whether the member is true, or 1. */
bool json_is_on(const json_object *object, const char *key);

/* 0 and NULL unless `list` is an array. */
size_t json_length(const json_object *list);
json_object *json_item(const json_object *list, size_t index);

/* In the fewest digits that read back exactly. */
json_object *json_new_number(double value);
json_object *json_new_numbers(const double *values, int count);
json_object *json_new_integers(const int *values, int count);

/* Each returns its first argument, grown. Given NULL, which is a lack of memory, it releases the
 * other argument and returns NULL, so a chain of calls needs one check. */
json_object *json_with(json_object *object, const char *key, json_object *value);
json_object *json_with_item(json_object *list, json_object *item);

/* Releases `root`. The text ends with a newline, and is the caller's; NULL if memory is short. */
char *json_write(json_object *root, bool indented);
