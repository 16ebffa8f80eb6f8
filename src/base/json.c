#include "base/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/input.h"
#include "base/report.h"

static int line_at(const char *text, size_t offset) {
    int line = 1;
    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    return line;
}

static vxm_status parse(const char *text, json_object **root, vxm_report *report) {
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

vxm_status json_read_file(const char *path, json_object **root, vxm_report *report) {
    char *text;
    TRY(input_read_text(path, 16 << 20, &text, report));
    const vxm_status status = parse(text, root, report);
    free(text);
    return status;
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
