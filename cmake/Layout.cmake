# The build tree has the shape of an installation, so Kiln's parts find each other in the same way in both.
include(GNUInstallDirs)

set(KILN_HELPER_DIR "${CMAKE_INSTALL_LIBEXECDIR}/kiln")
set(KILN_LICENCE_DIR "${CMAKE_INSTALL_DATADIR}/doc/kiln/licences")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")

if(WIN32)
    set(KILN_OS windows)
else()
    set(KILN_OS posix)
endif()
