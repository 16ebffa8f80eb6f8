#include "formats/common/paths.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/text.h"

bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool is_image_name(const char *name) {
    return text_ends_with(name, ".tif") || text_ends_with(name, ".tiff") ||
           text_ends_with(name, ".png");
}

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

/* Gives the file's name the letter case that it has in its folder, or empties the path. */
static vxm_status find_in_any_case(char path[PATH_MAX], vxm_report *report) {
    if (access(path, F_OK) == 0)
        return VXM_OK;
    char *name = (char *)text_file_name(path);
    DIR *folder;
    TRY(open_folder_of(path, &folder, report));
    const struct dirent *entry = NULL;
    while (folder && (entry = readdir(folder)) && strcasecmp(entry->d_name, name) != 0) {
    }
    if (entry)
        memcpy(name, entry->d_name, strlen(name) + 1);
    else
        *path = '\0';
    if (folder)
        closedir(folder);
    return VXM_OK;
}

vxm_status find_beside(const char *path, const char *name, char found[PATH_MAX],
                       vxm_report *report) {
    if (path_beside(path, name, found))
        return find_in_any_case(found, report);
    *found = '\0';
    return VXM_OK;
}

vxm_status find_with_ending(const char *path, const char *ending, char found[PATH_MAX],
                            vxm_report *report) {
    const char *name = text_file_name(path);
    const size_t length = unwrapped_length(name);
    const char *dot = memrchr(name, '.', length);
    const size_t stem = dot ? (size_t)(dot - name) : length;
    const struct {
        size_t kept;
        const char *wrapper;
    } forms[] = {{stem, ""}, {stem, ".gz"}, {length, ""}};
    *found = '\0';
    for (size_t i = 0; i < COUNT_OF(forms) && !*found; i++) {
        char other[PATH_MAX];
        text_builder text = text_begin(other, sizeof other);
        text_append(&text, "%.*s%s%s", (int)forms[i].kept, name, ending, forms[i].wrapper);
        TRY(find_beside(path, other, found, report));
        if (strcmp(found, path) == 0)
            *found = '\0';
    }
    return VXM_OK;
}
