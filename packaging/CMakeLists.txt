include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/Kiln")
configure_package_config_file(KilnConfig.cmake.in KilnConfig.cmake INSTALL_DESTINATION "${package_dir}"
                              INSTALL_PREFIX /prefix
                              PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(KilnConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/KilnConfig.cmake" "${CMAKE_CURRENT_BINARY_DIR}/KilnConfigVersion.cmake"
              KilnAddKernels.cmake
        DESTINATION "${package_dir}" COMPONENT platform)

file(RELATIVE_PATH prefix_from_pkgconfig "/prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig" /prefix)
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig "${prefix_from_pkgconfig}")
configure_file(kiln.pc.in kiln.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/kiln.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT platform)

set(doc_dir "${CMAKE_INSTALL_DATADIR}/doc")
install(DIRECTORY ../include/CL TYPE INCLUDE COMPONENT platform)
install(DIRECTORY ../docs ../examples DESTINATION "${doc_dir}/kiln" COMPONENT platform)
install(FILES ../README.md ../CHANGELOG.md DESTINATION "${doc_dir}/kiln" COMPONENT platform)
install(FILES ../LICENSE DESTINATION "${doc_dir}/kiln" RENAME copyright COMPONENT platform)
if(NOT WIN32)
    # Zstandard's code is inside Kiln's files, and its licence asks that the notice go along.
    install(FILES /usr/share/doc/libzstd-dev/copyright DESTINATION "${KILN_LICENCE_DIR}" RENAME zstd.txt
            COMPONENT platform OPTIONAL)
endif()
if(KILN_BUILD_LOADER)
    install(FILES ../LICENSE DESTINATION "${doc_dir}/kiln-loader" RENAME copyright COMPONENT loader)
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME kiln)
set(CPACK_PACKAGE_CONTACT "The Kiln authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "") # each package has its own
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/stage_debian.cmake")

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# The platform works under any loader, so it installs beside ocl-icd.
set(CPACK_DEBIAN_PLATFORM_PACKAGE_NAME kiln)
set(CPACK_DEBIAN_PLATFORM_DESCRIPTION "OpenCL platform and offline compiler for AMD GPUs
Compiles kernels for any AMD GPU on a machine that has none, says which drivers
will load them, and runs them on an emulated GPU.")
set(CPACK_DEBIAN_PLATFORM_PACKAGE_DEPENDS "clang-19, lld-19, rocm-device-libs, ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PLATFORM_PACKAGE_RECOMMENDS "llvm-19, libdw1")
set(CPACK_DEBIAN_PLATFORM_PACKAGE_SUGGESTS "libhsa-runtime64-1, libdrm-amdgpu1, opencl-headers")
set(CPACK_DEBIAN_PLATFORM_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PLATFORM_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/conffiles")

# The loader takes the place of any other, under the names by which Debian's programs ask for one.
set(CPACK_DEBIAN_LOADER_PACKAGE_NAME kiln-loader)
set(CPACK_DEBIAN_LOADER_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LOADER_DESCRIPTION "OpenCL ICD loader
A libOpenCL.so.1 for any vendor's drivers, which says why when one goes missing.")
set(CPACK_DEBIAN_LOADER_PACKAGE_PROVIDES libopencl1)
foreach(version 1.1 1.2 2.0 2.1 2.2 3.0)
    string(APPEND CPACK_DEBIAN_LOADER_PACKAGE_PROVIDES ", libopencl-${version}-1")
endforeach()
set(CPACK_DEBIAN_LOADER_PACKAGE_CONFLICTS libopencl1)
set(CPACK_DEBIAN_LOADER_PACKAGE_REPLACES libopencl1)
# A package that is built where this loader is installed should depend on any loader, not on this one.
set(CPACK_DEBIAN_LOADER_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_SOURCE_DIR}/shlibs")

if(WIN32)
    set(CPACK_GENERATOR ZIP)
    set(CPACK_SYSTEM_NAME windows-x64)
    unset(CPACK_PRE_BUILD_SCRIPTS)
endif()

set(CPACK_OUTPUT_CONFIG_FILE "${PROJECT_BINARY_DIR}/CPackConfig.cmake")
include(CPack)
