kiln_add_suite(os SOURCES test_os.c LABELS concurrent)
