/* Each leaves `count` operations pending. */
#define TEXT(words) #words
#ifdef __GFX12__
#define WAIT_FOR_LOADS(count) TEXT(s_wait_loadcnt count)
#define WAIT_FOR_LDS(count) TEXT(s_wait_dscnt count)
#define WAIT_FOR_SCALARS(count) TEXT(s_wait_kmcnt count)
#else
#define WAIT_FOR_LOADS(count) TEXT(s_waitcnt vmcnt(count))
#define WAIT_FOR_LDS(count) TEXT(s_waitcnt lgkmcnt(count))
#define WAIT_FOR_SCALARS WAIT_FOR_LDS
#endif
