#include "dataset/geometry.h"

#include <string.h>

#include "base/affine.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/words.h"

/* Among the spellings are Latin-1, Unicode's other code points, and ImageJ's escapes. */
static const struct {
    length_unit unit;
    const char *spellings;
} UNITS[] = {
    {{"km", 1e3}, "km|kilometer|kilometers|kilometre|kilometres"},
    {{"m", 1}, "m|meter|meters|metre|metres"},
    {{"cm", 1e-2}, "cm|centimeter|centimeters|centimetre|centimetres"},
    {{"mm", 1e-3}, "mm|millimeter|millimeters|millimetre|millimetres"},
    {{"µm", 1e-6},
     "µm|\u03bcm|\xb5m|\\u00B5m|\\u03BCm|um|micron|microns|micrometer|micrometers|micrometre|"
     "micrometres"},
    {{"nm", 1e-9}, "nm|nanometer|nanometers|nanometre|nanometres"},
    {{"Å", 1e-10}, "Å|\u212b|\xc5|\\u00C5|\\u212B|A|angstrom|angstroms"},
    {{"pm", 1e-12}, "pm|picometer|picometers|picometre|picometres"},
    {{"in", 0.0254}, "in|inch|inches"},
};

length_unit unit_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (word_is_among(name, UNITS[i].spellings))
            return UNITS[i].unit;
    return (length_unit){"", 0};
}

double unit_factor(const char *from, const char *to) {
    const double factor = unit_named(from).metres / unit_named(to).metres;
    return isnormal(factor) ? factor : 1;
}

void geometry_set_axis(vxm_dataset *dataset, int axis, const double direction[3], double length) {
    for (int row = 0; row < 3; row++)
        dataset->info.affine[4 * row + axis] = direction[row] * length + 0.0; /* never -0 */
}

void geometry_set_origin(vxm_dataset *dataset, const double origin[3]) {
    geometry_set_axis(dataset, 3, origin, 1);
}

bool geometry_to_ras(vxm_dataset *dataset, const char *letters) {
    static const char sides[] = "RLAPSIrlapsi";
    double turned[12];
    unsigned rows_seen = 0;
    for (int from = 0; from < 3; from++) {
        const char *side = letters[from] ? strchr(sides, letters[from]) : NULL;
        if (!side)
            return false;
        const int to = (int)(side - sides) % 6 / 2, sign = (side - sides) % 2 ? -1 : 1;
        rows_seen |= 1U << to;
        for (int column = 0; column < 4; column++)
            turned[4 * to + column] = sign * dataset->info.affine[4 * from + column] + 0.0;
    }
    if (rows_seen != 7)
        return false;
    memcpy(dataset->info.affine, turned, sizeof turned);
    dataset->info.anatomical = true;
    if (!*dataset->info.unit)
        geometry_set_unit(dataset, "mm");
    return true;
}

void geometry_set_unit(vxm_dataset *dataset, const char *name) {
    text_builder unit = text_begin(dataset->info.unit, sizeof dataset->info.unit);
    text_append(&unit, "%s", unit_named(name).symbol);
}

void geometry_set_spacing(vxm_dataset *dataset, const double spacing[3]) {
    double old[3];
    affine_spacing(dataset->info.affine, old);
    for (int axis = 0; axis < 3; axis++) {
        for (int row = 0; row < 3 && !isnan(spacing[axis]); row++) {
            double *entry = &dataset->info.affine[4 * row + axis];
            const double direction = isnormal(old[axis]) ? *entry / old[axis] : row == axis;
            *entry = direction * spacing[axis];
            dataset->info.spacing[axis] = 0;
        }
    }
}
