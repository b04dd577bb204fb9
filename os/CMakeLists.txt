set(topics clock console environment file folder job_server library memory path process self thread)
list(TRANSFORM topics APPEND _${KILN_OS}.c)

add_library(kiln_os STATIC ${topics} file.c library.c path.c process.c)
if(WIN32)
    target_sources(kiln_os PRIVATE access_windows.c child_windows.c common_windows.c display_windows.c real_windows.c)
endif()
target_link_libraries(kiln_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
