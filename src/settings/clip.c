#include "settings/clip.h"

#include <strings.h>

#include "base/affine.h"

static vxm_status reject(vxm_report *report) {
    return FAIL(report, VXM_ERROR_ARGUMENT,
                "`clip` takes up to %d planes, joined by /; give each as four finite numbers "
                "A,B,C,D, where A, B and C are not all 0",
                VXM_MAX_CLIP_PLANES);
}

vxm_status clip_check(const vxm_clip_planes *clip, vxm_report *report) {
    if ((unsigned)clip->count > VXM_MAX_CLIP_PLANES)
        return reject(report);
    for (int i = 0; i < clip->count; i++)
        if (!isnormal(length3(clip->planes[i])) || !isfinite(clip->planes[i][3]))
            return reject(report);
    return VXM_OK;
}

vxm_status clip_parse(const char *text, vxm_clip_planes *clip, vxm_report *report) {
    vxm_clip_planes parsed = {0};
    for (bool more = strcasecmp(text, "none") != 0; more; parsed.count++) {
        for (int i = 0; i < 4; i++)
            if (parsed.count == VXM_MAX_CLIP_PLANES || (i > 0 && !text_skip_one_of(&text, ",")) ||
                !text_read_number(&text, &parsed.planes[parsed.count][i]))
                return reject(report);
        more = text_skip_one_of(&text, "/");
        if (!more && *text)
            return reject(report);
    }
    TRY(clip_check(&parsed, report));
    *clip = parsed;
    return VXM_OK;
}

void clip_write(const vxm_clip_planes *clip, text_builder *text) {
    if (clip->count == 0)
        text_append(text, "none");
    for (int i = 0; i < 4 * clip->count; i++) {
        text_append(text, "%s", i == 0 ? "" : i % 4 == 0 ? "/" : ",");
        text_append_number(text, clip->planes[i / 4][i % 4]);
    }
}
