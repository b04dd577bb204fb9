# Run by CPack on the staged files. A relocatable tree keeps etc/ under its prefix, but loaders read /etc.
if(CPACK_GENERATOR STREQUAL DEB)
    file(RENAME "${CPACK_TEMPORARY_DIRECTORY}/platform/usr/etc" "${CPACK_TEMPORARY_DIRECTORY}/platform/etc")
endif()
