if(NOT KILN_OS STREQUAL posix)
    return()
endif()

add_library(test_building STATIC building.c)
target_link_libraries(test_building PUBLIC kiln_compiler test_support)

foreach(topic options source routes linking toolchains features)
    kiln_add_suite(compiler_${topic} SOURCES test_${topic}.c LIBRARIES test_building)
endforeach()
kiln_add_suite(compiler_module SOURCES test_module.c exercise_module.c LIBRARIES test_building)
kiln_add_suite(compiler_cache SOURCES test_cache.c LIBRARIES test_building LABELS concurrent)
kiln_add_suite(compiler_parts SOURCES test_parts.c LIBRARIES test_building LABELS concurrent
               ENVIRONMENT CK_EXCLUDE_TAGS=long)
kiln_add_test(compiler_twins_everywhere COMMAND test_compiler_parts ENVIRONMENT CK_INCLUDE_TAGS=long LABELS long)
kiln_add_suite(compiler_crew SOURCES test_crew.c LIBRARIES kiln_compiler LABELS concurrent)
kiln_add_suite(compiler_bare_machine SOURCES test_bare_machine.c LIBRARIES test_building LABELS release-only)
target_compile_definitions(test_compiler_linking PRIVATE SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
kiln_embed_text(test_compiler_features test_probes probes.cl)
kiln_add_test(compiler_features_everywhere COMMAND test_compiler_features ENVIRONMENT WHOLE_MATRIX=1 LABELS long
              TIMEOUT 1800)

# Clang 15 cannot read the newer libraries.
kiln_add_test_program(test_compiler_pair SOURCES test_pair.c LIBRARIES test_building)
foreach(pair "15;older" "19;older" "19;newer" "22;older" "22;newer")
    list(GET pair 0 release)
    list(GET pair 1 libraries)
    kiln_add_test(compiler_clang${release}_${libraries}_libraries COMMAND test_compiler_pair
                  ENVIRONMENT CLANG_RELEASE=${release} LIBRARIES=${libraries} LABELS release-only)
endforeach()

kiln_add_fuzzer(options SOURCES fuzz_options.c LIBRARIES kiln_compiler)
kiln_add_fuzzer(module SOURCES fuzz_module.c exercise_module.c LIBRARIES kiln_compiler)
kiln_add_fuzzer(prebuilt SOURCES fuzz_prebuilt.c LIBRARIES kiln_compiler)
kiln_add_fuzzer(linkable SOURCES fuzz_linkable.c LIBRARIES kiln_compiler)
