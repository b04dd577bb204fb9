/* comgr_compile SOURCE OUTPUT: the smallest whole process that builds a kernel with comgr. */
#include <stdint.h>
#include <stdlib.h>

#include "bench/compile/comgr.h"
#include "os/file.h"

int main(int argc, char **argv)
{
    struct kiln_text source = {0}, binary = {0};
    bool built = argc == 3 && kiln_file_read(argv[1], INT32_MAX, &source.data, &source.size) == 0 &&
                 comgr_build((struct kiln_span){source.data, source.size}, &(struct kiln_strings){0}, &binary) &&
                 kiln_file_write(argv[2], binary.data, binary.size) == 0;
    return built ? EXIT_SUCCESS : EXIT_FAILURE;
}
