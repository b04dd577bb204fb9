find_path(KILN_XXHASH_INCLUDE_DIR xxhash.h REQUIRED DOC "The folder that holds xxhash.h")

add_library(kiln_compiler STATIC
    batch.c bitcode.c build.c disassemble.c features.c ir.c linkable.c plan.c recipe.c record.c
    cache/cache.c cache/cached_build.c cache/includes.c
    options/obsolete_options.c options/options.c options/words.c

    toolchain/clang_question.c toolchain/clang_release.c toolchain/search.c toolchain/search_clangs.c
    toolchain/search_libs.c toolchain/toolchain.c)
kiln_embed_text(kiln_compiler kiln_prelude prelude.cl)
target_include_directories(kiln_compiler SYSTEM PRIVATE "${KILN_XXHASH_INCLUDE_DIR}")
target_link_libraries(kiln_compiler PUBLIC kiln_amdgpu kiln_base kiln_jobs)

add_subdirectory(jobs)
add_subdirectory(workarounds/late)
add_subdirectory(worker)
