# Run by CPack on the staged files, to put them where and as Debian has them.
if(CPACK_GENERATOR STREQUAL DEB)
    set(root "${CPACK_TEMPORARY_DIRECTORY}/platform")
    # A relocatable tree keeps etc/ under its prefix, but loaders read /etc.
    file(RENAME "${root}/usr/etc" "${root}/etc")
    execute_process(COMMAND gzip -9n "${root}/usr/share/man/man1/kiln.1" COMMAND_ERROR_IS_FATAL ANY)
endif()
