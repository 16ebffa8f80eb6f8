#include "base/json.h"

#include <stdio.h>
#include <string.h>

static int line_at(const char *text, size_t offset) {
    int line = 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    return line;
}

vxm_status json_parse(const char *text, json_object **root, vxm_report *report) {
    json_tokener *tokener = json_tokener_new();
    if (!tokener)
        return FAIL_OUT_OF_MEMORY(report);
    *root = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
    const enum json_tokener_error error = json_tokener_get_error(tokener);
    const size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (error == json_tokener_success && end >= strlen(text))
        return VXM_OK;
    json_object_put(*root);
    *root = NULL;
    return FAIL(report, VXM_ERROR_FORMAT,
                "line %d is not valid JSON (%s); correct or export it again", line_at(text, end),
                error ? json_tokener_error_desc(error) : "text after the end");
}

json_object *json_member(const json_object *object, const char *key, json_type type) {
    json_object *member = NULL;
    json_object_object_get_ex(object, key, &member);
    return json_object_is_type(member, type) ? member : NULL;
}

double json_number(const json_object *value) {
    const bool is_number =
        json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
    return is_number ? json_object_get_double(value) : NAN;
}

double json_number_at(const json_object *object, const char *key, double otherwise) {
    json_object *member = NULL;
    return json_object_object_get_ex(object, key, &member) ? json_number(member) : otherwise;
}

const char *json_text(const json_object *object, const char *key, const char *otherwise) {
    json_object *member = json_member(object, key, json_type_string);
    return member ? json_object_get_string(member) : otherwise;
}

bool json_is_on(const json_object *object, const char *key) {
    return json_object_get_boolean(json_member(object, key, json_type_boolean)) ||
           json_number_at(object, key, 0) > 0;
}

size_t json_length(const json_object *list) {
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

json_object *json_item(const json_object *list, size_t index) {
    return index < json_length(list) ? json_object_array_get_idx(list, index) : NULL;
}

json_object *json_new_number(double value) {
    return json_object_new_double_s(value, shortest_digits(value).chars);
}

json_object *json_new_numbers(const double *values, int count) {
    json_object *list = json_object_new_array();
    for (int i = 0; i < count; i++)
        list = json_with_item(list, json_new_number(values[i]));
    return list;
}

json_object *json_new_integers(const int *values, int count) {
    json_object *list = json_object_new_array();
    for (int i = 0; i < count; i++)
        list = json_with_item(list, json_object_new_int(values[i]));
    return list;
}

/* json-c would give each number of a point a line of its own. */
static int write_on_one_line(json_object *list, struct printbuf *text, int level, int flags) {
    (void)level;
    bool failed = sprintbuf(text, "[") < 0;
    for (size_t i = 0; i < json_length(list) && !failed; i++) {
        const char *item = json_object_to_json_string_ext(json_item(list, i), flags);
        failed = !item || sprintbuf(text, "%s%s", i ? ", " : "", item) < 0;
    }
    return failed ? -1 : sprintbuf(text, "]");
}

static json_object *joined(json_object *whole, json_object *part, bool added) {
    if (!added) {
        json_object_put(whole);
        json_object_put(part);
        return NULL;
    }
    const json_type first = json_object_get_type(json_item(part, 0));
    if (json_object_is_type(part, json_type_array) && first != json_type_array &&
        first != json_type_object)
        json_object_set_serializer(part, write_on_one_line, NULL, NULL);
    return whole;
}

json_object *json_with(json_object *object, const char *key, json_object *value) {
    return joined(object, value, object && value && !json_object_object_add(object, key, value));
}

json_object *json_with_item(json_object *list, json_object *item) {
    return joined(list, item, list && item && !json_object_array_add(list, item));
}

char *json_write(json_object *root, bool indented) {
    const int flags = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE |
                      (indented ? JSON_C_TO_STRING_PRETTY : 0);
    const char *written = root ? json_object_to_json_string_ext(root, flags) : NULL;
    char *text;
    if (!written || asprintf(&text, "%s\n", written) < 0)
        text = NULL;
    json_object_put(root);
    return text;
}
