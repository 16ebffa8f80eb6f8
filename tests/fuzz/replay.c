/* Gives a fuzz target the files on the command line, in a build without libFuzzer. */
#include <fcntl.h>

#include "target.h"

int main(int count, char **paths) {
    static uint8_t bytes[1 << 20];
    const int start = open(".", O_PATH); /* the target moves into a folder of its own */
    for (int i = 1; i < count; i++) {
        FILE *file = fdopen(openat(start, paths[i], O_RDONLY), "rb");
        if (!file) {
            perror(paths[i]);
            return 1;
        }
        const size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        fprintf(stderr, "%s\n", paths[i]);
        LLVMFuzzerTestOneInput(bytes, size);
    }
    return 0;
}
