// Comes before every program.

// PoCL would otherwise pass vectors through memory. Oclgrind, a SPIR device, cannot run the inlined code.
#ifdef __SPIR__
#define INLINE
#else
#define INLINE static inline __attribute__((always_inline))
#endif

#define UNROLL _Pragma("unroll")
// A processor's group has one item, which makes such a loop long.
#if GROUP_SIZE > 1
#define UNROLL_ON_GPU UNROLL
#else
#define UNROLL_ON_GPU
#endif
