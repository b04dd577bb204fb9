add_library(kiln_platform MODULE
    api/absent.c api/buffer_commands.c api/build.c api/checks.c api/context.c api/device.c api/device_info.c
    api/device_list.c api/dispatch.c api/event.c api/image.c api/image_commands.c api/kernel.c api/kernel_arguments.c
    api/kernel_info.c api/launch.c api/mem.c api/mem_flags.c api/pipe.c api/platform.c api/program.c api/query.c
    api/queue.c api/references.c api/sampler.c api/svm.c api/versions.c
    context.c device.c error.c fault.c object.c platform.c scheduler.c status.c
    memory/blit.c memory/image.c memory/mem.c memory/mirror.c memory/pipe.c memory/pixel.c memory/sampler.c
    memory/storage.c memory/svm.c
    program/bindings.c program/kernel.c program/program.c program/recipe.c program/reference.c program/variants.c
    queue/children.c queue/command.c queue/damage.c queue/device_queue.c queue/drive.c queue/event.c queue/hazards.c
    queue/launch.c queue/map.c queue/nursery.c queue/precedence.c queue/queue.c queue/stand_in.c queue/startup.c
    queue/stream.c queue/svm_free.c queue/transfer.c)
target_link_libraries(kiln_platform PRIVATE kiln_backends kiln_compiler kiln_lines kiln_amdgpu kiln_base m)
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

if(WIN32)
    return()
endif()

# Loaders give an .icd file's text to dlopen as it is. The build tree's has the whole path. An installation may move, so
# its own has the bare name, which is found on the library path.
set(vendors_dir etc/OpenCL/vendors)
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/${vendors_dir}/kiln.icd" CONTENT "$<TARGET_FILE:kiln_platform>\n")
file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/kiln.icd" CONTENT "$<TARGET_FILE_NAME:kiln_platform>\n")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/kiln.icd" DESTINATION "${vendors_dir}" COMPONENT platform)
