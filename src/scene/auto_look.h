/* Chooses what a layer leaves automatic, from a survey of its values. auto_range.c finds the range,
 * looks.c the colours and opacities, and auto_look.c puts them into the layer. */
#pragma once

#include "scene/layer.h"
#include "volume/survey.h"

/* The part that a layer plays in the picture, which its automatic look follows. */
typedef enum {
    ROLE_ALONE,
    ROLE_CONTEXT, /* anatomy behind other layers: a CT under its PET, or under its labels */
    ROLE_OVERLAY, /* a quantity whose extremes matter: that PET, or a statistical map */
    ROLE_CHANNEL, /* one dye among several, or any layer that is given one colour */
    ROLE_COLOR,
    ROLE_LABELS,
} layer_role;

typedef struct {
    layer_role role;
    int rank; /* among the layers of that role, so that each has its own hue */
    vxm_mode mode;
    bool wants_iso;
} look_request;

/* If not, and no level is wanted, auto_look_complete takes an empty survey. */
bool auto_look_needs_survey(const scene_layer *layer);

/* Whether the file asks for low values to be bright, and the layer leaves its opacities to us. */
bool auto_look_inverts(const scene_layer *layer);

/* Chooses whatever is automatic of the range, each list of the transfer function and the density,
 * and if asked the level for VXM_ISO. Padding in the survey becomes NaN. */
vxm_status auto_look_complete(scene_layer *layer, look_request request, volume_survey *survey,
                              vxm_report *report);

/* What the survey shows about the data, whatever the range. */
typedef struct {
    bool hounsfield;
    double high_padding; /* a value above all the data that fills the unused part; or NaN */
    bool inverted;       /* the survey and the range are reflected: see reflect_value */
} data_traits;

/* Turns the volume's values end for end. Doing it twice gives the value back. */
static inline double reflect_value(const vxm_volume *volume, double value) {
    return volume->info.min + volume->info.max - value;
}

/* Finds the traits, and turns the survey's padding into NaN. */
data_traits find_traits(volume_survey *survey);

vxm_status auto_range(scene_layer *layer, layer_role role, const volume_survey *survey,
                      data_traits traits, vxm_report *report);

enum { MAX_STOPS = 16 };

typedef struct {
    double coord; /* from 0 to 1 over the layer's range */
    uint32_t rgb;
    double opacity;
} stop;

typedef struct {
    int count;
    stop stops[MAX_STOPS]; /* rising, from 0 to 1 */
    double surface;        /* the coordinate of the level surface that shows the most */
} look;

/* The layer's range must be resolved. */
look choose_look(const scene_layer *layer, look_request request, const volume_survey *survey,
                 data_traits traits);
