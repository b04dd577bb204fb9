/*
 * Successive words of LDS lie in successive banks. As many lanes are served together as would fill the banks once, and
 * a bank gives one word in each turn, to all the lanes that want it. AMD documents which lanes those are for words, and
 * for 16 bytes on GCN and CDNA with 32 banks. Elsewhere they are taken to be neighbours.
 */
#include "sanitizer/profile/banks.h"

#include "base/macros.h"

enum { WORD = 4, MOST_BANKS = 64, WIDEST_ACCESS = 16 };

/* Of a read of 16 bytes: lanes 0-3 go with 20-23, 4-7 with 16-19, 8-11 with 28-31, and 12-15 with 24-27. */
static uint64_t paired_quads(unsigned turn)
{
    unsigned quad = turn % 4;
    return (UINT64_C(15) << 4 * quad | UINT64_C(15) << (16 + 4 * (quad ^ 1))) << turn / 4 * 32;
}

static unsigned turns_for(const struct kiln_lane_access *access, uint64_t lanes, unsigned bank_count)
{
    uint32_t words[MOST_BANKS][KILN_LANES];
    uint8_t counts[MOST_BANKS] = {0};
    unsigned most = 0;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t offset = access->offsets[kiln_first_lane(lanes)];
        for (uint32_t word = offset / WORD; word <= (offset + access->size - 1) / WORD; word++) {
            unsigned bank = word % bank_count;
            /* Atomic operations on one word take turns too. */
            unsigned same = access->direction == KILN_UPDATES ? counts[bank] : 0;
            while (same < counts[bank] && words[bank][same] != word)
                same++;
            if (same == counts[bank])
                words[bank][counts[bank]++] = word;
            most = KILN_MAX(most, counts[bank]);
        }
    }
    return most;
}

unsigned kiln_bank_conflicts(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    const struct kiln_generation *generation = wave->generation;
    unsigned words = access->size > 2 * WORD ? WIDEST_ACCESS / WORD : KILN_DIVIDE_UP(access->size, WORD);
    unsigned together = generation->lds_banks / words, conflicts = 0;
    bool pairs_quads = access->size == WIDEST_ACCESS && access->direction == KILN_READS &&
                       generation->lds_banks == 32 && generation->wave_size == 64;
    for (unsigned turn = 0; turn * together < wave->width; turn++) {
        uint64_t lanes = pairs_quads ? paired_quads(turn) : kiln_field(UINT64_MAX, 0, together) << turn * together;
        if (lanes & access->lanes)
            conflicts += turns_for(access, lanes & access->lanes, generation->lds_banks) - 1;
    }
    return conflicts;
}
