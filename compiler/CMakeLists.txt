find_path(KILN_XXHASH_INCLUDE_DIR xxhash.h REQUIRED DOC "The folder that holds xxhash.h")

add_library(kiln_compiler STATIC
    batch.c bitcode.c build.c cache.c cached_build.c clang_question.c clang_release.c disassemble.c features.c
    includes.c ir.c linkable.c obsolete_options.c options.c plan.c recipe.c record.c search.c search_clangs.c
    search_libs.c toolchain.c words.c)
kiln_embed_text(kiln_compiler kiln_prelude prelude.cl)
target_include_directories(kiln_compiler SYSTEM PRIVATE "${KILN_XXHASH_INCLUDE_DIR}")
target_link_libraries(kiln_compiler PUBLIC kiln_amdgpu kiln_base kiln_jobs)

add_subdirectory(jobs)
add_subdirectory(worker)
