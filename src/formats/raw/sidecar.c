#include "formats/raw/sidecar.h"

#include <stdlib.h>
#include <string.h>

#include "base/input.h"
#include "base/numbers.h"
#include "base/report.h"
#include "formats/common/paths.h"

enum { LARGEST_SIDECAR = 1 << 20, MOST_SIDECARS_ASKED = 256 };

static bool is_value_of_key(const char *text, const char *name) {
    for (const char *at = text; *name && (at = strcasestr(at, name)); at++) {
        const char *before = at;
        while (before > text && strchr(" \t\"", before[-1]))
            before--;
        if (before > text && strchr(":=/\\", before[-1]) && strchr(" \t\r\n\"", at[strlen(name)]))
            return true;
    }
    return false;
}

/* Whether a header names the data file. One that cannot be read as text names none. */
static vxm_status names_file(const char *sidecar, const char *path, bool *named,
                             vxm_report *report) {
    char *text = NULL;
    const vxm_status status = input_read_text(sidecar, LARGEST_SIDECAR, &text, NULL);
    *named = status == VXM_OK && is_value_of_key(text, text_file_name(path));
    free(text);
    return status == VXM_ERROR_MEMORY ? FAIL_OUT_OF_MEMORY(report) : VXM_OK;
}

/* The one header in the folder that names the file. */
static vxm_status find_only_sidecar(DIR *folder, const char *path, char found[PATH_MAX],
                                    vxm_report *report) {
    int asked = 0, matches = 0;
    for (const struct dirent *entry; asked < MOST_SIDECARS_ASKED && (entry = readdir(folder));) {
        char sidecar[PATH_MAX];
        if (!path_has_ending(entry->d_name, ".nhdr|.mhd|.dat") ||
            !path_beside(path, entry->d_name, sidecar))
            continue;
        asked++;
        bool named;
        TRY(names_file(sidecar, path, &named, report));
        if (named && matches++ == 0)
            memcpy(found, sidecar, PATH_MAX);
    }
    if (matches != 1)
        *found = '\0';
    return VXM_OK;
}

vxm_status find_sidecar(const char *path, bool any_name, char found[PATH_MAX], vxm_report *report) {
    static const char *const endings[] = {".nhdr", ".mhd", ".dat"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        bool named = false;
        TRY(find_with_ending(path, endings[i], found, report));
        if (*found)
            TRY(names_file(found, path, &named, report));
        if (named)
            return VXM_OK;
    }
    *found = '\0';
    if (path_has_ending(path, ".img"))
        TRY(find_with_ending(path, ".hdr", found, report));
    DIR *folder = NULL;
    if (any_name && !*found)
        TRY(open_folder_of(path, &folder, report));
    if (!folder)
        return VXM_OK;
    const vxm_status status = find_only_sidecar(folder, path, found, report);
    closedir(folder);
    return status;
}
