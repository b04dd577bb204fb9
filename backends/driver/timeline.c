#include "backends/driver/timeline.h"

#include "os/clock.h"

static uint64_t nanoseconds_between(const struct kiln_timeline *timeline, uint64_t earlier, uint64_t later)
{
    uint64_t ticks = later > earlier ? later - earlier : 0, hertz = timeline->hertz;
    return ticks / hertz * KILN_NS_PER_SECOND + ticks % hertz * KILN_NS_PER_SECOND / hertz;
}

struct kiln_interval kiln_timeline_place(struct kiln_timeline *timeline, uint64_t start_ticks, uint64_t end_ticks)
{
    /* The clocks drift apart, so a launch is measured back from a moment soon after it. That is a system call. */
    if (end_ticks > timeline->anchor_ticks) {
        timeline->anchor_ticks = timeline->read_ticks(timeline->gpu);
        timeline->anchor_time = kiln_clock_now();
    }
    uint64_t age = nanoseconds_between(timeline, start_ticks, timeline->anchor_ticks);
    uint64_t start = timeline->anchor_time - KILN_MIN(age, timeline->anchor_time);

    /* A new anchor must not make a launch seem to overlap the one before. */
    start = KILN_MAX(start, timeline->last_end);
    timeline->last_end = start + nanoseconds_between(timeline, start_ticks, end_ticks);
    return (struct kiln_interval){start, timeline->last_end};
}
