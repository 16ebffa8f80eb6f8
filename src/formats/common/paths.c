#include "formats/common/paths.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/report.h"

bool is_image_name(const char *name) {
    return text_ends_with(name, ".tif") || text_ends_with(name, ".tiff") ||
           text_ends_with(name, ".png");
}

static size_t unwrapped_length(const char *path) {
    return strlen(path) - (text_ends_with(path, ".gz") ? 3 : text_ends_with(path, ".bz2") ? 4 : 0);
}

bool is_compressed_name(const char *name) {
    return unwrapped_length(name) < strlen(name);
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

bool path_beside(const char *path, const char *name, char joined[PATH_MAX]) {
    text_builder text = text_begin(joined, PATH_MAX);
    text_append(&text, "%.*s%s", *name == '/' ? 0 : (int)(text_file_name(path) - path), path, name);
    return text.length < text.size;
}

vxm_status open_folder_of(const char *path, DIR **folder, vxm_report *report) {
    char name[PATH_MAX];
    *folder = NULL;
    if (!path_beside(path, ".", name))
        return VXM_OK;
    *folder = opendir(name);
    return !*folder && errno == ENOMEM ? FAIL_OUT_OF_MEMORY(report) : VXM_OK;
}

/* The first of the paths, which share a folder, that names a file other than `except`. Failing
 * that, one pass over the folder looks for each in another letter case. */
static vxm_status find_first(char paths[][PATH_MAX], size_t count, const char *except,
                             char found[PATH_MAX], vxm_report *report) {
    *found = '\0';
    for (size_t i = 0; i < count; i++) {
        if (strcmp(text_file_name(paths[i]), except) != 0 && access(paths[i], F_OK) == 0) {
            memcpy(found, paths[i], strlen(paths[i]) + 1);
            return VXM_OK;
        }
    }
    DIR *folder;
    TRY(open_folder_of(paths[0], &folder, report));
    if (!folder)
        return VXM_OK;
    for (const struct dirent *entry; count > 0 && (entry = readdir(folder));)
        for (size_t i = 0; i < count; i++)
            if (strcasecmp(entry->d_name, text_file_name(paths[i])) == 0 &&
                strcmp(entry->d_name, except) != 0 && path_beside(paths[i], entry->d_name, found))
                count = i; /* only an earlier one can be better */
    closedir(folder);
    return VXM_OK;
}

vxm_status find_beside(const char *path, const char *name, char found[PATH_MAX],
                       vxm_report *report) {
    char joined[PATH_MAX];
    *found = '\0';
    return path_beside(path, name, joined) ? find_first(&joined, 1, "", found, report) : VXM_OK;
}

vxm_status find_with_ending(const char *path, const char *ending, char found[PATH_MAX],
                            vxm_report *report) {
    const char *name = text_file_name(path);
    const size_t length = unwrapped_length(path);
    const char *dot = memrchr(name, '.', (size_t)(path + length - name));
    const size_t stem = dot ? (size_t)(dot - path) : length;
    const struct {
        size_t kept;
        const char *wrapper;
    } forms[] = {{stem, ""}, {stem, ".gz"}, {stem, ".bz2"}, {length, ""}};
    char paths[COUNT_OF(forms)][PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        text_builder text = text_begin(paths[i], PATH_MAX);
        text_append(&text, "%.*s%s%s", (int)forms[i].kept, path, ending, forms[i].wrapper);
    }
    return find_first(paths, COUNT_OF(forms), name, found, report);
}
