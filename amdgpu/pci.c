#include "amdgpu/pci.h"

#include "base/macros.h"

/*
 * The ids that a chip has besides that of its board in the target table, after the PCI ID Repository and AMD's
 * device_info library. The first row that holds an id counts.
 */
static const struct {
    uint16_t first, last;
    const char *target;
} ranges[] = {
    /* clang-format off */
    {0x73a8, 0x73a8, "gfx1100"}, /* Navi 31, among the ids of Navi 21 */
    {0x73c4, 0x73c8, "gfx1101"}, /* Navi 32, among those of Navi 22 */
    {0x73f0, 0x73f0, "gfx1102"}, /* Navi 33 */
    {0x1506, 0x1506, "gfx1036"}, /* Mendocino */
    {0x13c0, 0x13c0, "gfx1036"}, /* Granite Ridge */
    {0x1435, 0x1435, "gfx1033"}, /* Sephiroth */
    {0x15c8, 0x15c8, "gfx1103"}, /* Phoenix 2 */
    {0x15d8, 0x15d9, "gfx902"},  /* Picasso */
    {0x15e7, 0x15e7, "gfx90c"},  /* Barcelo */
    {0x1638, 0x1638, "gfx90c"},  /* Cezanne */
    {0x164c, 0x164c, "gfx90c"},  /* Lucienne */
    {0x164d, 0x164d, "gfx1035"}, /* Rembrandt */
    {0x1900, 0x1901, "gfx1103"}, /* Hawk Point */
    {0x66a0, 0x66af, "gfx906"},  /* Vega 20 */
    {0x67c0, 0x67ff, "gfx803"},  /* Polaris 10 and 11 */
    {0x6860, 0x687f, "gfx900"},  /* Vega 10 */
    {0x694c, 0x694f, "gfx803"},  /* Vega M */
    {0x6980, 0x699f, "gfx803"},  /* Polaris 12 */
    {0x69a0, 0x69af, "gfx904"},  /* Vega 12 */
    {0x6fdf, 0x6fdf, "gfx803"},  /* Polaris 20 */
    {0x7300, 0x730f, "gfx803"},  /* Fiji */
    {0x7310, 0x731f, "gfx1010"}, /* Navi 10 */
    {0x7340, 0x734f, "gfx1012"}, /* Navi 14 */
    {0x7360, 0x7362, "gfx1011"}, /* Navi 12 */
    {0x7388, 0x7390, "gfx908"},  /* Arcturus */
    {0x73a0, 0x73bf, "gfx1030"}, /* Navi 21 */
    {0x73c0, 0x73df, "gfx1031"}, /* Navi 22 */
    {0x73e0, 0x73ef, "gfx1032"}, /* Navi 23 */
    {0x7408, 0x7410, "gfx90a"},  /* Aldebaran */
    {0x7420, 0x743f, "gfx1034"}, /* Navi 24 */
    {0x7440, 0x745f, "gfx1100"}, /* Navi 31 */
    {0x7460, 0x747f, "gfx1101"}, /* Navi 32 */
    {0x7480, 0x749f, "gfx1102"}, /* Navi 33 */
    {0x74a0, 0x74bf, "gfx942"},  /* MI300, whose prototypes had the same ids */
    {0x7550, 0x7551, "gfx1201"}, /* Navi 48 */
    {0x75a0, 0x75a1, "gfx950"},  /* MI350 */
    /* clang-format on */
};

const struct kiln_target *kiln_pci_target(uint16_t device_id)
{
    for (size_t i = 0; i < KILN_COUNT(ranges); i++)
        if (device_id >= ranges[i].first && device_id <= ranges[i].last)
            return kiln_target_find(ranges[i].target);
    for (size_t i = 0; i < kiln_target_count; i++)
        if (kiln_targets[i].board.pci_id == device_id)
            return &kiln_targets[i];
    return NULL;
}
