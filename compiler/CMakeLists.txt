find_path(KILN_XXHASH_INCLUDE_DIR xxhash.h REQUIRED DOC "The folder that holds xxhash.h")

add_library(kiln_compiler STATIC
    arguments.c batch.c bitcode.c clues.c clues_of_unset.c compiler.c crew.c disassemble.c features.c generate.c ir.c
    linkable.c module.c record.c rereading.c routes.c run.c source.c steps.c twins.c
    cache/cache.c cache/cached_build.c cache/includes.c
    options/driver.c options/obsolete_options.c options/options.c options/words.c
    parts/division.c parts/graph.c parts/part.c parts/parts.c
    prebuilt/capture.c prebuilt/places.c prebuilt/prebuilt.c
    toolchain/clang_release.c toolchain/search.c toolchain/search_clangs.c
    toolchain/search_libs.c toolchain/toolchain.c
    workarounds/barriers.c workarounds/overflow.c
    workarounds/blocks.c workarounds/builtins.c workarounds/cxx.c workarounds/literals.c workarounds/pieces.c
    workarounds/prelude.c workarounds/printf.c workarounds/repairs.c workarounds/waves.c)
set(shared_with_kernels ../amdgpu/descriptors/aql.h ../amdgpu/queues.h)
kiln_embed_text(kiln_compiler kiln_builtins workarounds/builtins.cl ${shared_with_kernels}
                workarounds/pipes.cl workarounds/enqueue.cl)
kiln_embed_text(kiln_compiler kiln_piece_helpers workarounds/pieces.ll)
kiln_embed_text(kiln_compiler kiln_prelude workarounds/prelude.cl)
kiln_embed_text(kiln_compiler kiln_printf_helpers workarounds/printf.ll)

# All that may shape a binary without showing in a build's first steps. Its digest is in every key of the cache.
file(GLOB_RECURSE deciding_sources CONFIGURE_DEPENDS *.[ch] *.cl *.cpp *.def *.ll ../amdgpu/*.[ch] ../amdgpu/*.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${deciding_sources})
set(digest "")
foreach(source IN LISTS deciding_sources)
    file(SHA1 "${source}" part)
    string(SHA1 digest "${digest}${part}")
endforeach()
set_source_files_properties(cache/cached_build.c PROPERTIES COMPILE_DEFINITIONS KILN_COMPILER_DIGEST="${digest}")

target_include_directories(kiln_compiler SYSTEM PRIVATE "${KILN_XXHASH_INCLUDE_DIR}")
target_link_libraries(kiln_compiler PUBLIC kiln_amdgpu kiln_base kiln_jobs)

add_subdirectory(jobs)
add_subdirectory(workarounds/late)
add_subdirectory(worker)
