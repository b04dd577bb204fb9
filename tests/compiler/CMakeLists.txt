kiln_add_fuzzer(options SOURCES fuzz_options.c LIBRARIES kiln_compiler)
kiln_add_fuzzer(linkable SOURCES fuzz_linkable.c LIBRARIES kiln_compiler)
