# These drive whole installations, so they are shell scripts. Each gets the source and build folders.
if(NOT KILN_SANITIZE AND KILN_BUILD_LOADER AND KILN_ENABLE_EMU)
    foreach(name tarball debian_packages cmake_package readme)
        kiln_add_test(packaging_${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${name}" LABELS release-only TIMEOUT 900)
    endforeach()
    set_tests_properties(packaging_tarball packaging_debian_packages packaging_cmake_package
                         PROPERTIES RESOURCE_LOCK install_manifest)
elseif(NOT KILN_SANITIZE)
    kiln_skip_test(packaging "the loader and the emulator")
endif()
