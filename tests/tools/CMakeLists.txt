kiln_add_suite(tools SOURCES main.c test_compile.c test_embed.c test_reports.c LIBRARIES cjson
               ENVIRONMENT CK_EXCLUDE_TAGS=generic)
add_dependencies(test_tools kiln)
target_compile_definitions(test_tools PRIVATE KILN_COMMAND="$<TARGET_FILE:kiln>")
if(EXISTS "${KILN_FETCHED_DEVICE_LIBS}")
    kiln_add_test(tools_generic COMMAND test_tools ENVIRONMENT CK_INCLUDE_TAGS=generic)
else()
    kiln_skip_test(tools_generic "device libraries that know generic targets")
endif()

kiln_add_test(settings_page COMMAND sh -c "\"$0\" settings | diff -u \"$1\" -" $<TARGET_FILE:kiln-reference>
              "${PROJECT_SOURCE_DIR}/docs/settings.md")
