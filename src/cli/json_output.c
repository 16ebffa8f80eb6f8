#include "cli/json_output.h"

#include <stdio.h>
#include <stdlib.h>

json_object *json_of_number(double value) {
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value + 0.0); /* never -0 */
        if (strtod(digits, NULL) == value)
            break;
    }
    return json_object_new_double_s(value, digits);
}

json_object *json_of_numbers(const double *values, int count) {
    json_object *list = json_object_new_array();
    for (int i = 0; list && i < count; i++)
        json_object_array_add(list, json_of_number(values[i]));
    return list;
}

json_object *json_of_integers(const int *values, int count) {
    json_object *list = json_object_new_array();
    for (int i = 0; list && i < count; i++)
        json_object_array_add(list, json_object_new_int(values[i]));
    return list;
}

void print_json(json_object *root) {
    puts(json_object_to_json_string_ext(root,
                                        JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(root);
}
