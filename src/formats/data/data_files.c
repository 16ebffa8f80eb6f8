#include "formats/data/data_files.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/data/text_header.h"

enum { LARGEST_SIDECAR = 1 << 20, MOST_SIDECARS_ASKED = 256 };

static size_t unwrapped_length(const char *path) {
    return strlen(path) - (text_ends_with(path, ".gz") ? 3 : text_ends_with(path, ".bz2") ? 4 : 0);
}

bool path_has_ending(const char *path, const char *endings) {
    const size_t length = unwrapped_length(path);
    for (size_t size; *endings; endings += size + (endings[size] == '|')) {
        size = strcspn(endings, "|");
        if (size <= length && strncasecmp(path + length - size, endings, size) == 0)
            return true;
    }
    return false;
}

/* `name`, in the folder of `path`. */
static bool beside(const char *path, const char *name, char joined[PATH_MAX]) {
    text_builder text = text_begin(joined, PATH_MAX);
    text_append(&text, "%.*s%s", *name == '/' ? 0 : (int)(text_file_name(path) - path), path, name);
    return text.length < text.size;
}

static DIR *open_folder_of(const char *path) {
    char folder[PATH_MAX];
    return beside(path, ".", folder) ? opendir(folder) : NULL;
}

/* Whether the file exists, as it is or with its name in another letter case, which is then set. */
static bool exists_in_any_case(char path[PATH_MAX]) {
    if (access(path, F_OK) == 0)
        return true;
    char *name = (char *)text_file_name(path);
    DIR *folder = open_folder_of(path);
    if (!folder)
        return false;
    const struct dirent *entry;
    while ((entry = readdir(folder)) && strcasecmp(entry->d_name, name) != 0) {
    }
    if (entry)
        memcpy(name, entry->d_name, strlen(name) + 1);
    closedir(folder);
    return entry != NULL;
}

static bool exists_as(const char *path, size_t kept, const char *ending, const char *wrapper,
                      char found[PATH_MAX]) {
    text_builder text = text_begin(found, PATH_MAX);
    text_append(&text, "%.*s%s%s", (int)kept, path, ending, wrapper);
    return text.length < text.size && exists_in_any_case(found) && strcmp(found, path) != 0;
}

bool find_with_ending(const char *path, const char *ending, char found[PATH_MAX]) {
    const char *name = text_file_name(path);
    const size_t length = unwrapped_length(path);
    const char *dot = memrchr(name, '.', (size_t)(path + length - name));
    const size_t stem = dot ? (size_t)(dot - path) : length;
    return exists_as(path, stem, ending, "", found) ||
           exists_as(path, stem, ending, ".gz", found) ||
           (dot && exists_as(path, length, ending, "", found));
}

/* Whether a header gives the data file's name as the value of a key. */
static bool names_file(const char *sidecar, const char *path) {
    char *text;
    if (input_read_text(sidecar, LARGEST_SIDECAR, &text, NULL) != VXM_OK)
        return false;
    const char *name = text_file_name(path);
    bool named = false;
    for (const char *at = text; *name && !named && (at = strcasestr(at, name)); at++) {
        const char *before = at;
        while (before > text && strchr(" \t\"", before[-1]))
            before--;
        named =
            before > text && strchr(":=/\\", before[-1]) && strchr(" \t\r\n\"", at[strlen(name)]);
    }
    free(text);
    return named;
}

/* The one header in the folder that names the file. */
static bool find_only_sidecar(const char *path, char found[PATH_MAX]) {
    DIR *folder = open_folder_of(path);
    if (!folder)
        return false;
    int asked = 0, matches = 0;
    for (const struct dirent *entry; asked < MOST_SIDECARS_ASKED && (entry = readdir(folder));) {
        char sidecar[PATH_MAX];
        if (!path_has_ending(entry->d_name, ".nhdr|.mhd|.dat") ||
            !beside(path, entry->d_name, sidecar))
            continue;
        asked++;
        if (names_file(sidecar, path) && matches++ == 0)
            memcpy(found, sidecar, PATH_MAX);
    }
    closedir(folder);
    return matches == 1;
}

bool find_sidecar(const char *path, bool any_name, char found[PATH_MAX]) {
    static const char *const endings[] = {".nhdr", ".mhd", ".dat"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (find_with_ending(path, endings[i], found) && names_file(found, path))
            return true;
    if (path_has_ending(path, ".img") && find_with_ending(path, ".hdr", found))
        return true;
    return any_name && find_only_sidecar(path, found);
}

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

/* A header that has moved still finds data that moved with it. */
static bool locate(const char *header_path, const char *name, char path[PATH_MAX]) {
    if (beside(header_path, name, path) && access(path, F_OK) == 0)
        return true;
    for (int from_latin1 = 0; from_latin1 < 2; from_latin1++) {
        char spelled[PATH_MAX];
        respell(name, from_latin1, spelled);
        if ((beside(header_path, spelled, path) && exists_in_any_case(path)) ||
            (beside(header_path, text_file_name(spelled), path) && exists_in_any_case(path)))
            return true;
    }
    return false;
}

vxm_status add_data_file(const read_request *request, const char *name, path_list *files) {
    char path[PATH_MAX];
    if (!*name || !locate(request->path, name, path))
        return FAIL(request->report, VXM_ERROR_FILE,
                    "its data file \"%.500s\" is missing; put it beside the header, or correct the "
                    "name",
                    name);
    if (files->count == MAX_AXIS_VOXELS)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "it names more than the limit of %d data files; join them", MAX_AXIS_VOXELS);
    return path_list_add(files, path, request->report);
}

vxm_status add_numbered_files(const read_request *request, const char *pattern, int64_t first,
                              int64_t step, int64_t count, path_list *files) {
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

vxm_status add_listed_files(const read_request *request, stream *in, path_list *files) {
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
