if(NOT KILN_BUILD_LOADER)
    kiln_skip_test(runtime "the loader")
    return()
endif()

add_library(runtime_fixtures STATIC fixtures.c)
target_link_libraries(runtime_fixtures PUBLIC test_support kiln_amdgpu OpenCL)
target_compile_definitions(runtime_fixtures PUBLIC TEST_PLATFORM="$<TARGET_FILE:kiln_platform>")
add_dependencies(runtime_fixtures kiln_platform)

set(only_kiln "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/etc/OpenCL/vendors/")
kiln_add_suite(runtime_devices SOURCES test_devices.c LIBRARIES runtime_fixtures ENVIRONMENT ${only_kiln})
kiln_add_suite(runtime_programs SOURCES test_programs.c LIBRARIES runtime_fixtures ENVIRONMENT ${only_kiln})
kiln_add_suite(runtime_guest SOURCES test_guest.c LIBRARIES runtime_fixtures ENVIRONMENT ${only_kiln} LABELS concurrent)
target_compile_definitions(test_runtime_programs PRIVATE SAMPLES="${PROJECT_SOURCE_DIR}/tests/compiler/samples")

find_library(KILN_COMGR_LIBRARY amd_comgr)
find_path(KILN_COMGR_INCLUDE_DIR amd_comgr.h PATH_SUFFIXES amd_comgr)
if(KILN_COMGR_LIBRARY AND KILN_COMGR_INCLUDE_DIR)
    kiln_add_suite(runtime_comgr SOURCES test_comgr.c "${PROJECT_SOURCE_DIR}/bench/compile/comgr.c"
                   LIBRARIES runtime_fixtures "${KILN_COMGR_LIBRARY}" ENVIRONMENT ${only_kiln} LABELS release-only)
    target_include_directories(test_runtime_comgr SYSTEM PRIVATE "${KILN_COMGR_INCLUDE_DIR}")
else()
    kiln_skip_test(runtime_comgr "comgr")
endif()

foreach(suite devices programs)
    if(KILN_SYSTEM_LOADER)
        kiln_add_test(runtime_${suite}_under_ocl_icd COMMAND test_runtime_${suite} LABELS release-only
                      ENVIRONMENT ${only_kiln} "LD_PRELOAD=${KILN_SYSTEM_LOADER}")
    else()
        kiln_skip_test(runtime_${suite}_under_ocl_icd "ocl-icd")
    endif()
endforeach()

if(TARGET fake_gpu)
    kiln_add_test_program(test_runtime_choice SOURCES test_choice.c LIBRARIES runtime_fixtures)
    kiln_add_test(runtime_choice COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-fake-gpu" gfx906,gfx900
                  $<TARGET_FILE:test_runtime_choice> ENVIRONMENT ${only_kiln})
else()
    kiln_skip_test(runtime_choice "the fake GPU")
endif()
