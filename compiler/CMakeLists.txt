find_path(KILN_XXHASH_INCLUDE_DIR xxhash.h REQUIRED DOC "The folder that holds xxhash.h")

# The prelude stays a file of OpenCL C, and enters the library as a list of its bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prelude.cl)
file(READ prelude.cl prelude HEX)
string(REGEX REPLACE ".." "0x\\0," prelude "${prelude}")
file(CONFIGURE OUTPUT generated/prelude.inc CONTENT "${prelude}\n")

add_library(kiln_compiler STATIC
    batch.c bitcode.c build.c cache.c cached_build.c clang_release.c disassemble.c features.c includes.c linkable.c
    options.c plan.c recipe.c record.c search.c toolchain.c words.c)
target_include_directories(kiln_compiler SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated"
                                                        "${KILN_XXHASH_INCLUDE_DIR}")
target_link_libraries(kiln_compiler PUBLIC kiln_amdgpu kiln_base kiln_jobs)

add_subdirectory(jobs)
add_subdirectory(worker)
