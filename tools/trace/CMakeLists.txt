pkg_check_modules(libffi QUIET IMPORTED_TARGET GLOBAL libffi)
if(NOT libffi_FOUND)
    message(STATUS "libffi was not found, so the trace layer is left out")
    return()
endif()

add_library(kiln_signatures STATIC signatures.c)
target_link_libraries(kiln_signatures PUBLIC PkgConfig::libffi)

add_library(kiln_trace SHARED layer.c line.c)
target_link_libraries(kiln_trace PRIVATE kiln_signatures kiln_base)
set_target_properties(kiln_trace PROPERTIES OUTPUT_NAME kiln-trace NO_SONAME ON)
install(TARGETS kiln_trace COMPONENT platform)
