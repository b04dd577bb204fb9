kiln_add_suite(descriptors SOURCES round_trip.c LIBRARIES kiln_amdgpu)

find_library(KILN_ROCR hsa-runtime64 HINTS "${KILN_HSA_INCLUDE_DIR}/../lib")
if(NOT TARGET fake_gpu OR NOT KILN_ROCR)
    kiln_skip_test(descriptors-rocr "the fake GPU and ROCr")
    return()
endif()

kiln_add_test_program(test_descriptors-rocr SOURCES against_rocr.c LIBRARIES kiln_amdgpu "${KILN_ROCR}")
target_include_directories(test_descriptors-rocr SYSTEM PRIVATE "${KILN_HSA_INCLUDE_DIR}")
add_dependencies(test_descriptors-rocr fake_gpu)

function(against_rocr name target)
    kiln_add_test(${name}-${target} LABELS release-only ENVIRONMENT TEST_TARGET=${target} ${ARGN}
                  COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-fake-gpu" ${target} $<TARGET_FILE:test_descriptors-rocr>)
endfunction()

set(known_to_debians gfx803 gfx906 gfx1010 gfx1030)
foreach(target ${known_to_debians})
    against_rocr(descriptors-rocr ${target})
endforeach()

set(fetched "${PROJECT_SOURCE_DIR}/.deps/rocr/lib")
if(EXISTS "${fetched}")
    foreach(target ${known_to_debians} gfx90a gfx1100 gfx1201)
        against_rocr(descriptors-rocr-fetched ${target} "LD_LIBRARY_PATH=${fetched}")
    endforeach()
else()
    kiln_skip_test(descriptors-rocr-fetched "conda-forge's ROCr in .deps")
endif()
