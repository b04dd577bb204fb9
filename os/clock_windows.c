#include "os/clock.h"

#include "os/common_windows.h"

uint64_t kiln_clock_now(void)
{
    LARGE_INTEGER counter, frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)counter.QuadPart, per_second = (uint64_t)frequency.QuadPart;
    return ticks / per_second * KILN_NS_PER_SECOND + ticks % per_second * KILN_NS_PER_SECOND / per_second;
}

uint64_t kiln_clock_from_file_time(int64_t ticks)
{
    const int64_t ticks_before_1970 = 116444736000000000, nanoseconds_per_tick = 100;
    return ticks > ticks_before_1970 ? (uint64_t)(ticks - ticks_before_1970) * (uint64_t)nanoseconds_per_tick : 0;
}

uint64_t kiln_clock_calendar(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return kiln_clock_from_file_time((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime);
}

DWORD kiln_milliseconds_until(uint64_t deadline)
{
    uint64_t now = kiln_clock_now(), left = deadline > now ? (deadline - now - 1) / KILN_NS_PER_MS + 1 : 0;
    return left < INFINITE ? (DWORD)left : INFINITE - 1;
}
