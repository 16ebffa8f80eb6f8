#include "formats/common/budget.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/report.h"

vxm_status budget_allocate(const read_request *request, stored_volume *stored) {
    const memory_budget budget = stored_budget(stored, request->options);
    const size_t bytes = stored_byte_count(stored);
    if (!budget.exceeded)
        return buffer_allocate(&stored->voxels, bytes, "the voxels", request->report);
    if (stored->spill_beside)
        return buffer_spill(&stored->voxels, bytes, stored->spill_beside, request->report);
    stored->refused = true;
    return FAIL(request->report, VXM_ERROR_MEMORY,
                "not enough memory: its %s of voxels need %s to render, but %s %s",
                text_of_bytes((double)bytes).chars, text_of_bytes(budget.needed).chars,
                request->options->memory < 0 ? "the free memory allows" : "`memory` is",
                text_of_bytes(budget.memory).chars);
}

/* As one word of a POSIX shell, which no program takes for a flag. */
static void append_path(text_builder *text, const char *path) {
    static const char harmless[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/";
    const char *quote = path[strspn(path, harmless)] ? "'" : "";
    text_append(text, " %s%s", quote, *path == '-' ? "./" : "");
    for (; *path; path++)
        if (*path == '\'')
            text_append(text, "'\\''");
        else
            text_append(text, "%c", *path);
    text_append(text, "%s", quote);
}

/* A name in the current folder that replaces nothing. */
static void append_output(text_builder *text, const char *input) {
    char path[PATH_MAX], name[NAME_MAX + 1];
    text_builder trimmed = text_begin(path, sizeof path);
    text_append(&trimmed, "%s", input);
    for (size_t end = strlen(path); end > 0 && path[end - 1] == '/';)
        path[--end] = '\0';
    const char *stem = text_file_name(path);
    const size_t length = strcspn(stem, ".");
    const bool usable = length > 0 && length < NAME_MAX - 16;
    int attempt = 1;
    do {
        text_builder candidate = text_begin(name, sizeof name);
        text_append(&candidate, "%.*s", usable ? (int)length : INT_MAX, usable ? stem : "volume");
        if (attempt > 1)
            text_append(&candidate, "-%d", attempt);
        text_append(&candidate, ".nrrd");
    } while (access(name, F_OK) == 0 && ++attempt < INT_MAX);
    append_path(text, name);
}

/* Their values are numbers and plain words, which need no quotes. */
static void append_read_flags(text_builder *text, const vxm_read_options *options) {
    const vxm_read_options usual = vxm_default_read_options();
    for (size_t i = 0; vxm_setting_at(i); i++) {
        const vxm_setting *setting = vxm_setting_at(i);
        if (setting->group != VXM_GROUP_READ)
            continue;
        char value[128], usual_value[128];
        vxm_setting_format(setting, options, value, sizeof value);
        vxm_setting_format(setting, &usual, usual_value, sizeof usual_value);
        if (strcmp(value, usual_value) != 0)
            text_append(text, " `%s` %s", setting->name, value);
    }
}

static void add_remedy(const read_request *request) {
    char words[VXM_MESSAGE_SIZE / 3]; /* the path may come twice before it */
    text_builder text = text_begin(words, sizeof words);
    append_path(&text, request->path);
    append_output(&text, request->path);
    append_read_flags(&text, request->options);
    report_message(request->report,
                   "%s. Only one uncompressed array%s can stay on disk, so %s, or convert it and "
                   "open the result:\n  voxmarch convert%s",
                   request->report->message,
                   request->options->map ? "" : " that is opened with the `map` option",
                   request->options->memory < 0 ? "free some memory" : "raise `memory`",
                   text.length < text.size ? words : " FILE OUT.nrrd");
}

vxm_status budget_explain(const read_request *request, const stored_volume *stored,
                          vxm_status status) {
    const vxm_team *team = request->options->team;
    if (status == VXM_ERROR_MEMORY && stored->refused && request->report)
        add_remedy(request);
    if (status == VXM_OK && team && team->size > 1 && !stored->voxels.backed_by_file)
        report_note(request->report,
                    "%s: every rank reads all of it; after `voxmarch convert` to a .nrrd, each "
                    "would read only its own part",
                    request->path);
    return status;
}
