/* Where the parts of ROCm may be installed. Each function adds to its list, the most wanted place first. */
#pragma once

#include "base/strings.h"

/* ROCM_PATH and HIP_PATH, as far as they are set. */
void kiln_roots_named(struct kiln_strings *roots);
/* Kiln's own prefix, CONDA_PREFIX, and then kiln_roots_installed(). */
void kiln_roots_usual(struct kiln_strings *roots);
/* Where AMD's installers put it: /opt/rocm and the other /opt/rocm*, or the HIP SDKs under Program Files. */
void kiln_roots_installed(struct kiln_strings *roots);
/* Where the system's own LLVM is. */
void kiln_roots_of_system(struct kiln_strings *roots);
/* The entries of `folder` whose names go on after `stem`, from the newest down. */
void kiln_roots_releases(const char *folder, const char *stem, struct kiln_strings *roots);
/* The folders under `root` that hold libraries, as far as they exist: lib, lib64 and Debian's lib/TRIPLET. */
void kiln_root_library_folders(const char *root, struct kiln_strings *folders);

/* What to give kiln_library_open for ROCr: each such file under those roots, then its bare name. */
void kiln_rocr_candidates(struct kiln_strings *paths);
