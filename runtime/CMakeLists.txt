add_library(kiln_platform MODULE
    api/absent.c api/build.c api/context.c api/device.c api/devices.c api/dispatch.c api/kernel.c api/kernel_info.c
    api/platform.c api/program.c api/query.c api/versions.c
    core/build.c core/context.c core/device.c core/error.c core/kernel.c core/object.c core/platform.c core/program.c)
include(execution.cmake)
target_link_libraries(kiln_platform PRIVATE kiln_backends kiln_compiler kiln_amdgpu kiln_base)
set_target_properties(kiln_platform PROPERTIES OUTPUT_NAME kiln)

if(WIN32)
    set(platform_dir "${CMAKE_INSTALL_BINDIR}")
    set_target_properties(kiln_platform PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
else()
    set(platform_dir "${CMAKE_INSTALL_LIBDIR}")
    # With nodelete, dlclose leaves the library in place: queues' threads and drivers' callbacks keep their code, and
    # the next dlopen finds the same platform instead of making another.
    set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    target_link_options(kiln_platform PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete "LINKER:--version-script=${exports}")
    if(NOT KILN_SANITIZE)
        target_link_options(kiln_platform PRIVATE LINKER:--no-undefined)
    endif()
    set_target_properties(kiln_platform PROPERTIES LINK_DEPENDS "${exports}")
endif()

install(TARGETS kiln_platform LIBRARY DESTINATION "${platform_dir}" COMPONENT platform)
install(FILES "${PROJECT_SOURCE_DIR}/include/CL/cl_ext_kiln.h" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/CL"
        COMPONENT platform)

# Loaders give an .icd file's text to dlopen as it is, so it holds the library's whole path: that of the build tree
# here, and in an installation that of the prefix which `cmake --install` was given.
set(vendors_dir etc/OpenCL/vendors)
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/${vendors_dir}/kiln.icd" CONTENT "$<TARGET_FILE:kiln_platform>\n")
install(CODE "
    cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${platform_dir}\" \"$<TARGET_FILE_NAME:kiln_platform>\"
               OUTPUT_VARIABLE library)
    cmake_path(ABSOLUTE_PATH library NORMALIZE)
    file(WRITE \"${CMAKE_CURRENT_BINARY_DIR}/kiln.icd\" \"\${library}\\n\")" COMPONENT platform)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/kiln.icd" DESTINATION "${vendors_dir}" COMPONENT platform)
