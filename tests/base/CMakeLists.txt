kiln_add_suite(base SOURCES test_base.c)
