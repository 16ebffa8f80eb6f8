#include "settings/values.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/numbers.h"
#include "base/report.h"
#include "settings/clip.h"
#include "transfer/color.h"
#include "transfer/transfer.h"
#include "transfer/transfer_text.h"

enum { MAX_NUMBERS = 6 };

/* Every kind but the transfer function and the planes passes through here as doubles. NaN is
 * automatic. */
typedef struct {
    double at[MAX_NUMBERS];
} number_list;

static bool can_be_automatic(const vxm_setting *setting) {
    return strcmp(setting->default_text, "auto") == 0;
}

static number_list load(const vxm_setting *setting, const void *field) {
    number_list numbers = {0};
    for (int i = 0; i < setting->count; i++) {
        if (setting->kind == VXM_KIND_SWITCH)
            numbers.at[i] = *(const bool *)field;
        else if (setting->kind == VXM_KIND_CHOICE || setting->kind == VXM_KIND_INTEGER)
            numbers.at[i] = ((const int *)field)[i];
        else if (setting->kind == VXM_KIND_BYTES)
            numbers.at[i] = *(const int64_t *)field == -1 ? NAN : (double)*(const int64_t *)field;
        else
            numbers.at[i] = ((const double *)field)[i];
        if (setting->kind == VXM_KIND_INTEGER && numbers.at[i] == 0 && can_be_automatic(setting))
            numbers.at[i] = NAN;
    }
    return numbers;
}

static void store(const vxm_setting *setting, number_list numbers, void *field) {
    for (int i = 0; i < setting->count; i++) {
        const double number = numbers.at[i];
        if (setting->kind == VXM_KIND_SWITCH)
            *(bool *)field = number != 0;
        else if (setting->kind == VXM_KIND_CHOICE || setting->kind == VXM_KIND_INTEGER)
            ((int *)field)[i] = isnan(number) ? 0 : (int)number;
        else if (setting->kind == VXM_KIND_BYTES)
            *(int64_t *)field = isnan(number) ? -1 : (int64_t)number;
        else
            ((double *)field)[i] = number;
    }
}

static bool is_automatic(const vxm_setting *setting, number_list numbers) {
    bool all_nan = can_be_automatic(setting);
    for (int i = 0; i < setting->count; i++)
        all_nan = all_nan && isnan(numbers.at[i]);
    return all_nan;
}

/* An even count of numbers is a list of intervals. */
static bool is_interval(const vxm_setting *setting) {
    return setting->kind == VXM_KIND_NUMBER && setting->count % 2 == 0;
}

/* An index has the same kind, but a lower limit. */
static bool counts_bytes(const vxm_setting *setting) {
    return setting->kind == VXM_KIND_BYTES && setting->max > INT32_MAX;
}

static bool is_valid(const vxm_setting *setting, number_list numbers) {
    if (setting->kind == VXM_KIND_SWITCH || is_automatic(setting, numbers))
        return true;
    if (setting->kind == VXM_KIND_CHOICE) {
        int count = 0;
        while (setting->choices[count])
            count++;
        return numbers.at[0] >= 0 && numbers.at[0] < count;
    }
    const bool whole = setting->kind == VXM_KIND_INTEGER || setting->kind == VXM_KIND_BYTES;
    for (int i = 0; i < setting->count; i++) {
        const double number = numbers.at[i];
        if (!(number >= setting->min && number <= setting->max) ||
            (whole && number != floor(number)))
            return false;
        if (is_interval(setting) && i % 2 == 1 && !(numbers.at[i - 1] < number))
            return false;
    }
    return true;
}

static void describe_valid(const vxm_setting *setting, text_builder *text) {
    const char *plural = setting->count > 1 ? "s" : "";
    if (setting->count > 1 && setting->kind != VXM_KIND_COLOR)
        text_append(text, "%s: ", setting->hint);
    if (setting->kind == VXM_KIND_SWITCH) {
        text_append(text, "on or off");
    } else if (setting->kind == VXM_KIND_CHOICE) {
        for (const char *const *choice = setting->choices; *choice; choice++)
            text_append(text, "%s%s", choice == setting->choices ? "one of " : ", ", *choice);
    } else if (counts_bytes(setting)) {
        text_append(text, "a count of bytes, such as 1024, 512M or 8G");
    } else if (setting->kind == VXM_KIND_COLOR) {
        text_append(text, "#rrggbb, #rrggbbaa, black, white or transparent");
    } else if (is_interval(setting) && setting->count == 2) {
        text_append(text, "two finite numbers, the lower first");
    } else {
        text_append(text, "%s%snumber%s from %.10g to %.10g", *plural ? "" : "a ",
                    setting->kind == VXM_KIND_NUMBER ? "" : "whole ", plural, setting->min,
                    setting->max);
        text_append(text, "%s", is_interval(setting) ? ", the lower of each pair first" : "");
    }
}

static vxm_status reject(const vxm_setting *setting, const char *given, vxm_report *report) {
    char expected[256];
    text_builder text = text_begin(expected, sizeof expected);
    describe_valid(setting, &text);
    return FAIL(report, VXM_ERROR_ARGUMENT, "`%s` cannot be '%.200s'; give %s", setting->name,
                given, expected);
}

static bool read_choice(const char *const *choices, const char *text, double *index) {
    if (strcasecmp(text, "cuda") == 0)
        text = "gpu";
    for (int i = 0; choices[i]; i++) {
        *index = i;
        if (strcasecmp(choices[i], text) == 0)
            return true;
    }
    return false;
}

static const char BYTE_PREFIXES[] = "KMGT";

static bool read_bytes(const char *text, double *bytes) {
    if (!text_read_number(&text, bytes))
        return false;
    const char *prefix = *text ? strchr(BYTE_PREFIXES, toupper((unsigned char)*text)) : NULL;
    if (prefix) {
        *bytes = floor(ldexp(*bytes, 10 * (int)(prefix - BYTE_PREFIXES + 1)));
        text += 1 + (text[1] == 'i');
    }
    return isfinite(*bytes) && (*text == '\0' || strcasecmp(text, "B") == 0);
}

static bool read_list(const char *text, int count, double *numbers) {
    for (int i = 0; i < count; i++)
        if ((i > 0 && !text_skip_one_of(&text, ",xX")) || !text_read_number(&text, &numbers[i]) ||
            !isfinite(numbers[i]))
            return false;
    return text[strspn(text, " ")] == '\0';
}

static bool read_value(const vxm_setting *setting, const char *text, number_list *numbers) {
    static const char *const off_on[] = {"off", "on", NULL};
    if (setting->kind == VXM_KIND_SWITCH)
        return read_choice(off_on, text, numbers->at);
    if (setting->kind == VXM_KIND_CHOICE)
        return read_choice(setting->choices, text, numbers->at);
    if (setting->kind == VXM_KIND_COLOR)
        return color_read(&text, numbers->at) && *text == '\0';
    if (can_be_automatic(setting) && strcasecmp(text, "auto") == 0) {
        *numbers = (number_list){{NAN, NAN, NAN, NAN, NAN, NAN}};
        return true;
    }
    return setting->kind == VXM_KIND_BYTES ? read_bytes(text, numbers->at)
                                           : read_list(text, setting->count, numbers->at);
}

static void write_list(const vxm_setting *setting, number_list numbers, text_builder *text) {
    for (int i = 0; i < setting->count; i++) {
        text_append(text, "%s", i == 0 ? "" : setting->kind == VXM_KIND_INTEGER ? "x" : ",");
        text_append_number(text, numbers.at[i]);
    }
}

/* An offset keeps all its digits, as a scene file holds it as a number. */
static void write_budget(double bytes, text_builder *text) {
    int prefix = 0;
    for (; BYTE_PREFIXES[prefix] && bytes > 0 && fmod(bytes, 1024) == 0; prefix++)
        bytes /= 1024;
    text_append_number(text, bytes);
    if (prefix > 0)
        text_append(text, "%c", BYTE_PREFIXES[prefix - 1]);
}

static void write_numbers(const vxm_setting *setting, number_list numbers, text_builder *text) {
    if (is_automatic(setting, numbers))
        text_append(text, "auto");
    else if (setting->kind == VXM_KIND_SWITCH)
        text_append(text, "%s", numbers.at[0] != 0 ? "on" : "off");
    else if (setting->kind == VXM_KIND_CHOICE && is_valid(setting, numbers))
        text_append(text, "%s", setting->choices[(int)numbers.at[0]]);
    else if (setting->kind == VXM_KIND_COLOR)
        color_write(numbers.at, text);
    else if (counts_bytes(setting) && strcmp(setting->section, "Machine") == 0)
        write_budget(numbers.at[0], text);
    else
        write_list(setting, numbers, text);
}

vxm_status value_parse(const vxm_setting *setting, void *field, const char *text,
                       vxm_report *report) {
    if (setting->kind == VXM_KIND_PLANES)
        return clip_parse(text, field, report);
    if (setting->kind == VXM_KIND_TEXT) {
        if (strlen(text) >= (size_t)setting->count)
            return FAIL(report, VXM_ERROR_ARGUMENT,
                        "`%s` cannot be '%.200s'; give at most %d bytes", setting->name, text,
                        setting->count - 1);
        strncpy(field, strcasecmp(text, "auto") == 0 ? "" : text, (size_t)setting->count);
        return VXM_OK;
    }
    number_list numbers = {0};
    if (!read_value(setting, text, &numbers) || !is_valid(setting, numbers))
        return reject(setting, text, report);
    store(setting, numbers, field);
    return VXM_OK;
}

void value_write(const vxm_setting *setting, const void *field, text_builder *text) {
    if (setting->kind == VXM_KIND_TRANSFER)
        transfer_write(field, text);
    else if (setting->kind == VXM_KIND_PLANES)
        clip_write(field, text);
    else if (setting->kind == VXM_KIND_TEXT)
        text_append(text, "%.*s", setting->count,
                    *(const char *)field ? (const char *)field : "auto");
    else
        write_numbers(setting, load(setting, field), text);
}

vxm_status value_check(const vxm_setting *setting, const void *field, vxm_report *report) {
    if (setting->kind == VXM_KIND_TRANSFER)
        return transfer_check(field, report);
    if (setting->kind == VXM_KIND_PLANES)
        return clip_check(field, report);
    if (setting->kind == VXM_KIND_TEXT)
        return memchr(field, 0, (size_t)setting->count)
                   ? VXM_OK
                   : FAIL(report, VXM_ERROR_ARGUMENT, "`%s` lacks its terminator", setting->name);
    const number_list numbers = load(setting, field);
    if (is_valid(setting, numbers))
        return VXM_OK;
    char given[128];
    text_builder text = text_begin(given, sizeof given);
    write_list(setting, numbers, &text);
    return reject(setting, given, report);
}
