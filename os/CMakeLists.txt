set(topics clock console environment file folder library memory path process thread)
list(TRANSFORM topics APPEND _${KILN_OS}.c)

add_library(kiln_os STATIC ${topics} library.c path.c)
target_link_libraries(kiln_os PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
