#include "formats/common/units.h"

#include "base/numbers.h"
#include "formats/common/words.h"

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
