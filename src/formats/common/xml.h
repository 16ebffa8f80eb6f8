/* What the readers of XML share, beside expat. */
#pragma once

#include <strings.h>

/* The value of an attribute, whose name may be in any letter case, in expat's list of them. */
static inline const char *xml_attribute(const char **attributes, const char *name,
                                        const char *otherwise) {
    for (; *attributes; attributes += 2)
        if (strcasecmp(*attributes, name) == 0)
            return attributes[1];
    return otherwise;
}
