/* Opens an Analyze file with the input as SPM's .mat beside it, which can at worst be ignored. */
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    /* Its size, and three axes of one byte. */
    static const uint8_t header[348] = {92, 1, [40] = 3, [42] = 1, [44] = 1, [46] = 1, [70] = 2};
    if (enter_own_folder()) {
        write_file("input.hdr", header, sizeof header, true);
        write_file("input.img", header, 1, true);
    }
    write_file("input.mat", bytes, size, true);
    vxm_report report = {0};
    vxm_volume *volume;
    if (vxm_volume_open("input.hdr", NULL, &volume, &report) == VXM_OK)
        vxm_volume_destroy(volume);
    else /* a matrix can be past the limits of spacing */
        require(*report.message, "a message");
    return 0;
}
