#include "scene/scene.h"

#include "base/report.h"
#include "scene/auto_transfer.h"
#include "scene/camera.h"
#include "scene/framing.h"
#include "settings/settings.h"
#include "volume/volume.h"

static bool wants_framing(const vxm_scene *scene) {
    return scene->fit || (isnan(scene->azimuth) && isnan(scene->elevation) && isnan(scene->fov) &&
                          isnan(scene->zoom) && isnan(scene->target[0]) && !scene->ortho);
}

static double given_or(double given, double otherwise) {
    return isnan(given) ? otherwise : given;
}

/* Such as a few slices, or a microscope's stack, which show little from the side. */
static bool lies_flat(const vxm_volume *volume, vxm_axis up) {
    double height = 0;
    for (int axis = 0; axis < 3; axis++)
        height += fabs(volume->info.affine[4 * up + axis]) * volume->info.dims[axis];
    return height < 0.4 * volume->radius;
}

static void complete_camera(vxm_scene *scene, const vxm_volume *volume) {
    /* Anatomy faces +y, with its right at +x. From above and below, its front is at the top. */
    const bool anatomical = volume->info.anatomical;
    const double angles[][2] = {
        [VXM_VIEW_AUTO] = {anatomical ? 55 : 35, lies_flat(volume, scene->up) ? 55
                                                 : anatomical                 ? 12
                                                                              : 22},
        [VXM_VIEW_ANTERIOR] = {90, 0},
        [VXM_VIEW_POSTERIOR] = {270, 0},
        [VXM_VIEW_LEFT] = {180, 0},
        [VXM_VIEW_RIGHT] = {0, 0},
        [VXM_VIEW_SUPERIOR] = {270, 90},
        [VXM_VIEW_INFERIOR] = {90, -90},
    };
    scene->azimuth = given_or(scene->azimuth, angles[scene->view][0]);
    scene->elevation = given_or(scene->elevation, angles[scene->view][1]);
    if (scene->view != VXM_VIEW_AUTO)
        scene->up = VXM_AXIS_Z;
    scene->view = VXM_VIEW_AUTO;
    scene->fov = given_or(scene->fov, 30);
    scene->zoom = given_or(scene->zoom, 1);
    if (isnan(scene->target[0]))
        volume_centre(volume, scene->target);
}

/* Surveying the volume takes milliseconds, so a scene that needs none gets none. */
typedef enum { FOR_ONE_RENDER, FOR_KEEPING, FOR_AN_ORBIT } purpose;

static vxm_status resolve(const vxm_scene *given, const vxm_volume *volume, purpose use,
                          vxm_scene *resolved, vxm_report *report) {
    TRY(settings_import(VXM_GROUP_SCENE, given, resolved, report));
    if (resolved->log_scale && resolved->range[0] <= 0)
        return FAIL(report, VXM_ERROR_ARGUMENT,
                    "`log-scale` needs a `range` above 0, and this one starts at %g; raise it, or "
                    "give `range=auto`",
                    resolved->range[0]);
    if (resolved->view != VXM_VIEW_AUTO && !volume->info.anatomical)
        report_note(report, "the file has no anatomical orientation, so `view` takes +x for right, "
                            "+y for anterior and +z for superior");
    const bool framed = wants_framing(resolved);
    const bool wants_iso =
        isnan(resolved->iso) && (resolved->mode == VXM_ISO || use != FOR_ONE_RENDER);
    volume_survey survey = {0};
    if (framed || wants_iso || auto_transfer_needs_survey(resolved))
        TRY(survey_take(volume, &survey, report));
    vxm_status status = auto_transfer_complete(resolved, volume, &survey, wants_iso, report);
    complete_camera(resolved, volume);
    if (status == VXM_OK && framed && use == FOR_AN_ORBIT)
        status = framing_fit_orbit(resolved, volume, &survey, report);
    else if (status == VXM_OK && framed)
        framing_fit(resolved, volume, &survey);
    resolved->fit = false;
    survey_free(&survey);
    return status;
}

vxm_status scene_resolve(const vxm_scene *given, const vxm_volume *volume, vxm_scene *resolved,
                         vxm_report *report) {
    return resolve(given, volume, FOR_ONE_RENDER, resolved, report);
}

static vxm_status resolve_in_place(vxm_scene *scene, const vxm_volume *volume, purpose use,
                                   vxm_report *report) {
    vxm_scene resolved;
    TRY(resolve(scene, volume, use, &resolved, report));
    settings_export(&resolved, scene);
    return VXM_OK;
}

vxm_status vxm_scene_resolve(vxm_scene *scene, const vxm_volume *volume, vxm_report *report) {
    return resolve_in_place(scene, volume, FOR_KEEPING, report);
}

vxm_status vxm_scene_resolve_orbit(vxm_scene *scene, const vxm_volume *volume, vxm_report *report) {
    return resolve_in_place(scene, volume, FOR_AN_ORBIT, report);
}

vxm_status vxm_scene_camera(const vxm_scene *scene, const vxm_volume *volume, vxm_camera *camera,
                            vxm_report *report) {
    vxm_scene resolved;
    TRY(scene_resolve(scene, volume, &resolved, report));
    *camera = camera_of(&resolved, volume);
    return VXM_OK;
}

int scene_passes(const vxm_scene *scene) {
    return scene->mode == VXM_PATH ? scene->samples : scene->supersample * scene->supersample;
}

int vxm_scene_passes(const vxm_scene *scene) {
    vxm_scene checked;
    if (settings_import(VXM_GROUP_SCENE, scene, &checked, NULL) != VXM_OK)
        return 1; /* rendering it will say what is wrong */
    return scene_passes(&checked);
}
