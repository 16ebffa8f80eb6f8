#include "formats/slices/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "formats/format.h"
#include "formats/files.h"
#include "base/words.h"

/* Endings of what lies beside slices, and of formats that are no slices of ours. */
static const char *const OTHER_ENDINGS[] = {
    ".txt", ".md",   ".log", ".json", ".xml", ".ome", ".csv",  ".ini",  ".db",  ".pdf", ".html",
    ".jpg", ".jpeg", ".bmp", ".gif",  ".zip", ".gz",  ".nrrd", ".nhdr", ".nii", ".hdr", ".mhd",
    ".mha", ".mrc",  ".vtk", ".vti",  ".npy", ".dcm", ".py",   ".sh",   "~"};

/* Names that differ only in their numbers. */
typedef struct {
    size_t *members; /* rising indices into the folder's list */
    size_t count;
} name_run;

typedef struct {
    const file_list *files;
    bool any_ending; /* may be that of a slice */
    size_t *candidates, candidate_count;
    name_run *runs; /* of two or more */
    size_t run_count;
} name_survey;

static bool may_be_slice(const char *name) {
    for (size_t i = 0; i < COUNT_OF(OTHER_ENDINGS); i++)
        if (text_ends_with(name, OTHER_ENDINGS[i]))
            return false;
    return true;
}

/* The next character, with '0' for a whole number. */
static int next_of_pattern(const char **name) {
    if (!is_digit(**name))
        return lower_case(*(*name)++);
    *name += strspn(*name, DIGITS);
    return '0';
}

static int compare_patterns(const char *a, const char *b) {
    for (;;) {
        const int first = next_of_pattern(&a), second = next_of_pattern(&b);
        if (first != second || first == '\0')
            return first - second;
    }
}

static int compare_candidates(const void *first, const void *second, void *files) {
    const size_t a = *(const size_t *)first, b = *(const size_t *)second;
    const int order = compare_patterns(file_list_name(files, a), file_list_name(files, b));
    return order != 0 ? order : (a > b) - (a < b);
}

static void find_runs(name_survey *survey) {
    survey->candidate_count = survey->run_count = 0;
    const file_list *files = survey->files;
    size_t *candidates = survey->candidates;
    for (size_t i = 0; i < files->count; i++)
        if (survey->any_ending || may_be_slice(files->paths[i]))
            candidates[survey->candidate_count++] = i;
    qsort_r(candidates, survey->candidate_count, sizeof *candidates, compare_candidates,
            (void *)files);
    for (size_t start = 0, end; start < survey->candidate_count; start = end) {
        const char *name = file_list_name(files, candidates[start]);
        end = start + 1;
        while (end < survey->candidate_count &&
               compare_patterns(name, file_list_name(files, candidates[end])) == 0)
            end++;
        if (end - start > 1)
            survey->runs[survey->run_count++] = (name_run){candidates + start, end - start};
    }
}

static void describe_run(const void *context, size_t index, text_builder *text) {
    const name_survey *survey = context;
    const name_run *run = &survey->runs[index];
    text_append(text, "%zu files, %s to %s", run->count,
                file_list_name(survey->files, run->members[0]),
                file_list_name(survey->files, run->members[run->count - 1]));
}

/* Pictures win a tie against raw files, which cannot be told from anything else. */
static size_t weight_of(const name_survey *survey, size_t index) {
    const name_run *run = &survey->runs[index];
    return 2 * run->count + is_image_name(survey->files->paths[run->members[0]]);
}

/* Takes one run of names, if runs are how the pictures are named. If not, it takes all the
 * pictures, or failing those, all that may be raw. */
static vxm_status choose_members(const read_request *request, name_survey *survey,
                                 name_run *chosen) {
    const file_list *files = survey->files;
    size_t pictures = 0, in_runs = 0, longest = 0;
    for (size_t i = 0; i < files->count; i++)
        pictures += is_image_name(files->paths[i]);
    for (size_t i = 0; i < survey->run_count; i++) {
        in_runs += survey->runs[i].count;
        longest = weight_of(survey, i) > weight_of(survey, longest) ? i : longest;
    }
    if (in_runs > 0 && 2 * in_runs >= pictures) {
        size_t index;
        TRY(choose_series(request, survey->run_count, longest, describe_run, survey, &index));
        *chosen = survey->runs[index];
        survey->candidate_count -= in_runs - chosen->count; /* those are listed, not skipped */
        return VXM_OK;
    }
    TRY(check_only_series(request));
    *chosen = (name_run){.members = survey->candidates};
    for (size_t i = 0; i < files->count; i++)
        if (pictures > 0 ? is_image_name(files->paths[i]) : may_be_slice(files->paths[i]))
            chosen->members[chosen->count++] = i;
    return VXM_OK;
}

static vxm_status keep_members(const read_request *request, name_survey *survey, file_list *files) {
    find_runs(survey);
    size_t pictures = 0;
    for (size_t i = 0; i < files->count; i++)
        pictures += is_image_name(files->paths[i]);
    if (survey->run_count == 0 && pictures == 0) {
        survey->any_ending = true;
        find_runs(survey);
    }
    name_run chosen;
    TRY(choose_members(request, survey, &chosen));
    if (chosen.count == 0)
        return FAIL(request->report, VXM_ERROR_FORMAT,
                    "the folder holds no DICOM files and no TIFF, PNG or raw slices; name a file, "
                    "or the folder of the slices");
    if (!survey->any_ending && survey->candidate_count > chosen.count)
        report_note(request->report, "%s: skipped the files named unlike its slices, %zu in all",
                    request->path, survey->candidate_count - chosen.count);
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        if (kept < chosen.count && chosen.members[kept] == i)
            files->paths[kept++] = files->paths[i];
        else
            free(files->paths[i]);
    }
    files->count = kept;
    return VXM_OK;
}

/* Which of their numbers is the first to differ between two names, and by how much. */
typedef struct {
    int position;
    double difference;
} name_step;

static name_step step_between(const char *a, const char *b) {
    name_step step = {0};
    for (; step.difference == 0; step.position++) {
        a += strcspn(a, DIGITS);
        b += strcspn(b, DIGITS);
        if (!*a || !*b)
            break;
        char *a_end, *b_end;
        step.difference = (double)strtoull(b, &b_end, 10) - (double)strtoull(a, &a_end, 10);
        a = a_end;
        b = b_end;
    }
    return step;
}

static void note_gap(const read_request *request, const file_list *slices) {
    name_step usual = {0};
    for (size_t i = 1; i < slices->count; i++) {
        const char *a = file_list_name(slices, i - 1), *b = file_list_name(slices, i);
        if (compare_patterns(a, b) != 0)
            return;
        const name_step step = step_between(a, b);
        if (i == 1 || step.position > usual.position ||
            (step.position == usual.position && step.difference < usual.difference))
            usual = step;
    }
    for (size_t i = 1; i < slices->count; i++) {
        const char *a = file_list_name(slices, i - 1), *b = file_list_name(slices, i);
        const name_step step = step_between(a, b);
        if (step.position != usual.position || step.difference != usual.difference) {
            report_note(request->report, "%s: %s follows %s, so %s; all are stacked evenly",
                        request->path, b, a,
                        step.position == usual.position ? "slices may be missing"
                                                        : "channels or frames may be mixed");
            return;
        }
    }
}

vxm_status slice_names_choose(const read_request *request, file_list *slices) {
    TRY(folder_list(request->path, 0, slices, request->report));
    name_survey survey = {.files = slices,
                          .candidates = calloc(slices->count + 1, sizeof(size_t)),
                          .runs = calloc(slices->count + 1, sizeof(name_run))};
    const vxm_status status = survey.candidates && survey.runs
                                  ? keep_members(request, &survey, slices)
                                  : FAIL_OUT_OF_MEMORY(request->report);
    free(survey.candidates);
    free(survey.runs);
    if (status == VXM_OK)
        note_gap(request, slices);
    return status;
}
