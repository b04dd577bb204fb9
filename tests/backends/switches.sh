#!/bin/sh
# Usage: switches.sh SOURCE_DIR WORK_DIR
# Builds the platform with each combination of the two hardware backends, and looks for their libraries' names in it.
set -eu

expect() {
    if grep -q "$2" "$build/libkiln.so"; then found=ON; else found=OFF; fi
    [ "$found" = "$1" ] || { echo "HSA=$hsa PAL=$pal: $2 should be $1" >&2; exit 1; }
}

for hsa in ON OFF; do
    for pal in ON OFF; do
        build=$2/lib
        cmake -S "$1" -B "$2" -DKILN_ENABLE_HSA=$hsa -DKILN_ENABLE_PAL=$pal -DKILN_WERROR=ON -DBUILD_TESTING=OFF \
            -DKILN_BUILD_WORKER=OFF -DCMAKE_INSTALL_LIBDIR=lib
        cmake --build "$2" --target kiln_platform
        expect $hsa hsa_queue_create
        expect $pal amdgpu_cs_submit_raw2
    done
done
