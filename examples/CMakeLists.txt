if(TARGET OpenCL)
    add_executable(run-saxpy run_saxpy.c saxpy.c)
    target_link_libraries(run-saxpy PRIVATE OpenCL)
    set_target_properties(run-saxpy PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

    add_custom_target(quickstart)
    add_dependencies(quickstart kiln kiln_platform run-saxpy)
endif()
