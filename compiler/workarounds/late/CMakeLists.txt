target_sources(kiln_compiler PRIVATE
    function.c hiding.c late.c
    barrier_state.c bf16_pairs.c byte_phis.c byte_products.c carry.c distance.c division.c half_zeros.c hoisting.c
    lane_insertion.c or_with_ones.c packed_constants.c release.c saturation.c variable_index.c wide_product.c
    zero_minus.c)
