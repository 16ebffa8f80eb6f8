#include "cli/json_output.h"

#include <stdio.h>

#include "base/text.h"

json_object *json_of_number(double value) {
    return json_object_new_double_s(value, shortest_digits(value).chars);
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
