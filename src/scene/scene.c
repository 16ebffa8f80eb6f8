#include "scene/scene.h"

#include "base/report.h"
#include "scene/auto_transfer.h"
#include "scene/camera.h"
#include "scene/framing.h"
#include "scene/settings.h"
#include "volume/volume.h"

static bool wants_framing(const vxm_scene *scene) {
    return scene->fit || (isnan(scene->azimuth) && isnan(scene->elevation) && isnan(scene->fov) &&
                          isnan(scene->zoom) && isnan(scene->target[0]) && !scene->ortho);
}

static double given_or(double given, double otherwise) {
    return isnan(given) ? otherwise : given;
}

static void complete_camera(vxm_scene *scene, const vxm_volume *volume) {
    /* Anatomy faces +y, with its right at +x. From above and below, its front is at the top. */
    const bool anatomical = volume->info.anatomical;
    const double angles[][2] = {
        [VXM_VIEW_AUTO] = {anatomical ? 55 : 35, anatomical ? 12 : 22},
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

vxm_status scene_resolve(const vxm_scene *given, const vxm_volume *volume, vxm_scene *resolved,
                         vxm_report *report) {
    TRY(settings_import(VXM_GROUP_SCENE, given, resolved, report));
    const vxm_transfer *transfer = &resolved->transfer;
    const bool framed = wants_framing(resolved);
    if (resolved->view != VXM_VIEW_AUTO && !volume->info.anatomical)
        report_note(report, "the file has no anatomical orientation, so --view takes +x for right, "
                            "+y for anterior and +z for superior");
    volume_survey survey = {0};
    if (framed || transfer->color_count == 0 || transfer->opacity_count == 0)
        TRY(survey_take(volume, &survey, report));
    auto_transfer_complete(resolved, volume, &survey);
    complete_camera(resolved, volume);
    if (framed)
        framing_fit(resolved, volume, &survey);
    resolved->fit = false;
    survey_free(&survey);
    return VXM_OK;
}

vxm_status vxm_scene_resolve(vxm_scene *scene, const vxm_volume *volume, vxm_report *report) {
    vxm_scene resolved;
    TRY(scene_resolve(scene, volume, &resolved, report));
    settings_export(&resolved, scene);
    return VXM_OK;
}

vxm_status vxm_scene_camera(const vxm_scene *scene, const vxm_volume *volume, vxm_camera *camera,
                            vxm_report *report) {
    vxm_scene resolved;
    TRY(scene_resolve(scene, volume, &resolved, report));
    *camera = camera_of(&resolved, volume);
    return VXM_OK;
}
