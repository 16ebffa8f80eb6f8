#include "viewer/ui/trace.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json.h"

static FILE *file;
static json_object *line, *places;

static void begin_line(void) {
    line = json_object_new_object();
    places = json_object_new_object();
    json_object_object_add(line, "places", places);
}

void trace_open(void) {
    const char *path = getenv("VOXMARCH_TRACE");
    if (!path)
        return;
    file = fopen(path, "ae");
    if (file)
        begin_line();
    else
        fprintf(stderr, "voxmarch: cannot write to VOXMARCH_TRACE: %s\n", strerror(errno));
}

void trace_close(void) {
    if (!file)
        return;
    json_object_put(line);
    fclose(file);
    file = NULL;
}

bool trace_is_on(void) {
    return file != NULL;
}

void trace_number(const char *name, double value) {
    if (file && isfinite(value))
        json_object_object_add(line, name, json_object_new_double(value));
}

void trace_text(const char *name, const char *text) {
    if (file)
        json_object_object_add(line, name, json_object_new_string(text));
}

void trace_place(const char *name, int number, rect box) {
    if (!file)
        return;
    const int numbers[] = {(int)lround(box.x), (int)lround(box.y), (int)lround(box.width),
                           (int)lround(box.height)};
    char numbered[80];
    snprintf(numbered, sizeof numbered, "%s %d", name, number);
    json_object_object_add(places, number < 0 ? name : numbered, json_new_integers(numbers, 4));
}

void trace_end_frame(void) {
    if (!file)
        return;
    fprintf(file, "%s\n", json_object_to_json_string_ext(line, JSON_C_TO_STRING_PLAIN));
    fflush(file);
    json_object_put(line);
    begin_line();
}
