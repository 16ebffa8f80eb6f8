#include "formats/common/geometry.h"

#include <string.h>

#include "base/report.h"
#include "formats/common/units.h"

void geometry_set_axis(stored_volume *stored, int axis, const double direction[3], double length) {
    for (int row = 0; row < 3; row++)
        stored->info.affine[4 * row + axis] = direction[row] * length + 0.0; /* never -0 */
}

void geometry_set_origin(stored_volume *stored, const double origin[3]) {
    geometry_set_axis(stored, 3, origin, 1);
}

bool geometry_to_ras(stored_volume *stored, const char *letters) {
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
            turned[4 * to + column] = sign * stored->info.affine[4 * from + column] + 0.0;
    }
    if (rows_seen != 7)
        return false;
    memcpy(stored->info.affine, turned, sizeof turned);
    stored->info.anatomical = true;
    if (!*stored->info.unit)
        geometry_set_unit(stored, "mm");
    return true;
}

void geometry_set_unit(stored_volume *stored, const char *name) {
    text_builder unit = text_begin(stored->info.unit, sizeof stored->info.unit);
    text_append(&unit, "%s", unit_named(name).symbol);
}
