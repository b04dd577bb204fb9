#include "amdgpu/asic.h"

#include "base/macros.h"

/* The first row that fits wins. */
static const struct {
    uint8_t family, first_revision, last_revision;
    const char *target;
    uint32_t graphics_ip; /* 0 for any */
} chips[] = {
    /* clang-format off */
    {130, 0x3c, 0xfe, "gfx803",  0},        /* Fiji, Polaris, Vega M */
    {135, 0x61, 0xfe, "gfx810",  0},        /* Stoney */
    {141, 0x01, 0x13, "gfx900",  0},        /* Vega 10 */
    {141, 0x14, 0x27, "gfx904",  0},        /* Vega 12 */
    {141, 0x28, 0x31, "gfx906",  0},        /* Vega 20 */
    {141, 0x32, 0x3b, "gfx908",  0},        /* Arcturus */
    {141, 0x3c, 0x45, "gfx90a",  0},        /* Aldebaran */
    {141, 0x46, 0xfe, "gfx950",  0x090500}, /* MI350 */
    {141, 0x46, 0xfe, "gfx942",  0},        /* MI300 */
    {142, 0x01, 0x90, "gfx902",  0},        /* Raven, Picasso, Raven 2 */
    {142, 0x91, 0xfe, "gfx90c",  0},        /* Renoir, Cezanne */
    {143, 0x01, 0x09, "gfx1010", 0},        /* Navi 10 */
    {143, 0x0a, 0x13, "gfx1011", 0},        /* Navi 12 */
    {143, 0x14, 0x27, "gfx1012", 0},        /* Navi 14 */
    {143, 0x28, 0x31, "gfx1030", 0},        /* Navi 21 */
    {143, 0x32, 0x3b, "gfx1031", 0},        /* Navi 22 */
    {143, 0x3c, 0x45, "gfx1032", 0},        /* Navi 23 */
    {143, 0x46, 0x4f, "gfx1034", 0},        /* Navi 24 */
    {143, 0x82, 0x85, "gfx1013", 0},        /* Cyan Skillfish */
    {144, 0x01, 0xfe, "gfx1033", 0},        /* Van Gogh */
    {145, 0x01, 0x0f, "gfx1100", 0},        /* Navi 31 */
    {145, 0x10, 0x1f, "gfx1102", 0},        /* Navi 33 */
    {145, 0x20, 0xfe, "gfx1101", 0},        /* Navi 32 */
    {146, 0x01, 0xfe, "gfx1035", 0},        /* Rembrandt */
    {148, 0x01, 0xfe, "gfx1103", 0},        /* Phoenix, Hawk Point */
    {149, 0x01, 0xfe, "gfx1036", 0},        /* Raphael */
    {150, 0x01, 0x3f, "gfx1150", 0},        /* Strix Point */
    {150, 0x40, 0x4f, "gfx1152", 0},        /* Krackan */
    {150, 0x50, 0xbf, "gfx1153", 0},
    {150, 0xc0, 0xfe, "gfx1151", 0},        /* Strix Halo */
    {151, 0x01, 0xfe, "gfx1036", 0},        /* Mendocino */
    {152, 0x40, 0x4f, "gfx1200", 0},        /* Navi 44 */
    {152, 0x50, 0xfe, "gfx1201", 0},        /* Navi 48 */
    /* clang-format on */
};

const struct kiln_target *kiln_asic_target(struct kiln_asic asic)
{
    for (size_t i = 0; i < KILN_COUNT(chips); i++)
        if (asic.family == chips[i].family && asic.revision >= chips[i].first_revision &&
            asic.revision <= chips[i].last_revision &&
            (!chips[i].graphics_ip || asic.graphics_ip == chips[i].graphics_ip))
            return kiln_target_find(chips[i].target);
    return NULL;
}
