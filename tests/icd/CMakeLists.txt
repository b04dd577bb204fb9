kiln_add_suite(icd_file SOURCES test_icd_file.c LIBRARIES kiln_discovery)
kiln_add_fuzzer(icd_file SOURCES fuzz_icd_file.c LIBRARIES kiln_discovery)

if(NOT KILN_BUILD_LOADER OR NOT TARGET kiln_signatures)
    kiln_skip_test(icd "the loader and libffi")
    return()
endif()

add_library(icd_vendor MODULE vendor.c)
target_link_libraries(icd_vendor PRIVATE kiln_signatures)
add_library(icd_layer MODULE layer.c)
add_library(icd_old_layer MODULE layer.c)
target_compile_definitions(icd_old_layer PRIVATE OLD_LAYER)
add_library(icd_late MODULE late.c)

# A library that cannot load, because nothing tells the dynamic linker where its dependency is.
add_library(icd_dependency SHARED late.c)
add_library(icd_needy MODULE late.c)
target_link_libraries(icd_needy PRIVATE -Wl,--no-as-needed icd_dependency)
set_target_properties(icd_needy PROPERTIES SKIP_BUILD_RPATH ON)

add_executable(icd_client client.c)
target_compile_definitions(icd_client PRIVATE TEST_LATE_LIBRARY="$<TARGET_FILE:icd_late>")
add_executable(icd_caller caller.c)
target_link_libraries(icd_caller PRIVATE kiln_signatures)

set(parts icd_vendor icd_layer icd_old_layer icd_late icd_dependency icd_needy icd_client icd_caller)
set_target_properties(${parts} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
                                          RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_library(icd_fixtures STATIC fixtures.c)
target_link_libraries(icd_fixtures PUBLIC test_support kiln_discovery)
target_compile_definitions(icd_fixtures PUBLIC
    TEST_CALLER="$<TARGET_FILE:icd_caller>"
    TEST_CLIENT="$<TARGET_FILE:icd_client>"
    TEST_LATE_LIBRARY="$<TARGET_FILE:icd_late>"
    TEST_LAYER="$<TARGET_FILE:icd_layer>"
    TEST_LOADER="$<TARGET_FILE:OpenCL>"
    TEST_NEEDY_LIBRARY="$<TARGET_FILE:icd_needy>"
    TEST_OLD_LAYER="$<TARGET_FILE:icd_old_layer>"
    TEST_TRACE_LAYER="$<TARGET_FILE:kiln_trace>"
    TEST_VENDOR="$<TARGET_FILE:icd_vendor>")
add_dependencies(icd_fixtures OpenCL kiln_trace ${parts})

kiln_add_suite(icd_discovery SOURCES test_discovery.c LIBRARIES icd_fixtures)
kiln_add_suite(icd_calls SOURCES test_calls.c LIBRARIES icd_fixtures OpenCL LABELS concurrent)
kiln_add_suite(icd_secure SOURCES test_secure.c LIBRARIES icd_fixtures LABELS release-only)
kiln_add_suite(icd_commands SOURCES test_commands.c LIBRARIES icd_fixtures cjson)
add_dependencies(test_icd_commands kiln kiln_platform)

set(KILN_ORACLE_LOADER "" CACHE STRING "More loaders to compare Kiln's with, besides the system's")
kiln_add_test_program(test_icd_oracle SOURCES test_oracle.c LIBRARIES icd_fixtures)
foreach(oracle IN LISTS KILN_SYSTEM_LOADER KILN_ORACLE_LOADER)
    string(MAKE_C_IDENTIFIER "${oracle}" id)
    kiln_add_test(icd_oracle_${id} COMMAND test_icd_oracle ENVIRONMENT "ORACLE=${oracle}" LABELS release-only)
endforeach()

kiln_add_test(icd_library COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check-library" $<TARGET_FILE:OpenCL> $<CONFIG>
              LABELS release-only)
kiln_add_test(icd_applications COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check-applications" $<TARGET_FILE:kiln>
              "${KILN_SYSTEM_LOADER}" LABELS release-only)
