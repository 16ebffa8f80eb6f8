#include "formats/data/data_files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/paths.h"
#include "formats/data/text_header.h"

/* A name less its quotes, with slashes, and perhaps turned from Latin-1 into UTF-8. */
static void respell(const char *name, bool from_latin1, char spelled[PATH_MAX]) {
    size_t length = 0;
    for (; *name && length + 3 < PATH_MAX; name++) {
        const uint8_t byte = (uint8_t)*name;
        if (byte >= 0x80 && from_latin1) {
            spelled[length++] = (char)(0xc0 | byte >> 6);
            spelled[length++] = (char)(byte & 0xbf);
        } else if (byte != '"') {
            spelled[length++] = (char)(byte == '\\' ? '/' : byte);
        }
    }
    spelled[length] = '\0';
}

/* A header that has moved still finds data that moved with it. `path` is empty if there is none. */
static vxm_status locate(const read_request *request, const char *name, char path[PATH_MAX]) {
    if (path_beside(request->path, name, path) && access(path, F_OK) == 0)
        return VXM_OK;
    *path = '\0';
    for (int from_latin1 = 0; from_latin1 < 2 && !*path; from_latin1++) {
        char spelled[PATH_MAX];
        respell(name, from_latin1, spelled);
        TRY(find_beside(request->path, spelled, path, request->report));
        if (!*path)
            TRY(find_beside(request->path, text_file_name(spelled), path, request->report));
    }
    return VXM_OK;
}

vxm_status add_data_file(const read_request *request, const char *name, file_list *files) {
    char path[PATH_MAX] = "";
    if (*name)
        TRY(locate(request, name, path));
    if (!*path)
        return FAIL(request->report, VXM_ERROR_FILE,
                    "its data file \"%.500s\" is missing; put it beside the header, or correct the "
                    "name",
                    name);
    if (files->count == MAX_AXIS_VOXELS)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "it names more than the limit of %d data files; join them", MAX_AXIS_VOXELS);
    return file_list_add(files, path, request->report);
}

vxm_status add_numbered_files(const read_request *request, const char *pattern, int64_t first,
                              int64_t step, int64_t count, file_list *files) {
    /* The pattern comes from a file, so it never reaches printf. */
    const char *percent = strchr(pattern, '%');
    char *rest;
    const long width = strtol(percent + 1, &rest, 10);
    const long digits = *rest == '.' ? strtol(rest + 1, &rest, 10) : percent[1] == '0' ? width : 1;
    if (!*rest || !strchr("diu", *rest) || width < 0 || width > 32 || digits < 0 || digits > 32)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "its pattern of data files \"%.200s\" needs a number such as %%d or %%03d; "
                    "correct the header",
                    pattern);
    for (int64_t i = 0; i < count; i++) {
        char name[PATH_MAX];
        text_builder text = text_begin(name, sizeof name);
        text_append(&text, "%.*s%*.*" PRId64 "%s", (int)(percent - pattern), pattern, (int)width,
                    (int)digits, first + i * step, rest + 1);
        TRY(add_data_file(request, name, files));
    }
    return VXM_OK;
}

bool is_file_list(const char *name) {
    return name && strncasecmp(name, "LIST", 4) == 0 && strchr(" \t", name[4]);
}

vxm_status add_listed_files(const read_request *request, stream *in, file_list *files) {
    char line[HEADER_LINE_SIZE];
    for (const char *name; (name = header_line(in, line));)
        if (*name && *name != '#')
            TRY(add_data_file(request, name, files));
    return in->status;
}

int cut_last_integers(char *text, int most, int64_t *integers) {
    int count = 0;
    for (size_t length = strlen(text); count < most; count++) {
        while (length > 0 && !strchr(" \t", text[length - 1]))
            length--;
        char *end;
        const long long value = strtoll(text + length, &end, 10);
        if (length == 0 || *end || end == text + length || value < INT32_MIN || value > INT32_MAX)
            break;
        memmove(integers + 1, integers, (size_t)count * sizeof *integers);
        integers[0] = value;
        while (length > 0 && strchr(" \t", text[length - 1]))
            length--;
        text[length] = '\0';
    }
    return count;
}

vxm_status check_file_count(double named, double needed, vxm_report *report) {
    if (named != needed)
        return FAIL(report, VXM_ERROR_FORMAT,
                    "it names %.0f data files, but its size calls for %.0f; correct the header",
                    fmax(named, 0), needed);
    return VXM_OK;
}
