add_library(kiln_jobs STATIC job.c worker_info.c launch_${KILN_OS}.c)
target_link_libraries(kiln_jobs PUBLIC kiln_base)

if(KILN_OS STREQUAL posix)
    target_sources(kiln_jobs PRIVATE connection_posix.c protocol_posix.c request_posix.c)

    set(supervisor_sources overlay.c protocol_posix.c request_posix.c runner_posix.c supervisor_posix.c)
    list(TRANSFORM supervisor_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")

    # kiln_add_helper(NAME) puts a program under libexec/, and builds it for whatever runs jobs.
    function(kiln_add_helper name)
        set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${KILN_HELPER_DIR}")
        install(TARGETS ${name} RUNTIME DESTINATION "${KILN_HELPER_DIR}" COMPONENT platform)
        add_dependencies(kiln_jobs ${name})
    endfunction()

    add_executable(kiln-supervisor spawner_posix.c ${supervisor_sources})
    target_link_libraries(kiln-supervisor PRIVATE kiln_base)
    kiln_add_helper(kiln-supervisor)
else()
    target_sources(kiln_jobs PRIVATE overlay.c)
endif()
