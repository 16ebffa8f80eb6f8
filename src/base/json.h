/* JSON files, read with json-c. */
#pragma once

#include <json-c/json.h>

#include "voxmarch.h"

/* The caller releases `*root` with json_object_put. Messages leave out the path. */
vxm_status json_read_file(const char *path, json_object **root, vxm_report *report);

/* NULL unless `object` is an object whose member `key` has that type. */
json_object *json_member(const json_object *object, const char *key, json_type type);

/* NaN unless `value` is a number. */
double json_number(const json_object *value);
