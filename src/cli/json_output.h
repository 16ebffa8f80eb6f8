/* Results as JSON. */
#pragma once

#include <json-c/json.h>

/* In the fewest digits that read back as exactly `value`. */
json_object *json_of_number(double value);
json_object *json_of_numbers(const double *values, int count);
json_object *json_of_integers(const int *values, int count);

/* Prints to standard output, and releases `root`. */
void print_json(json_object *root);
