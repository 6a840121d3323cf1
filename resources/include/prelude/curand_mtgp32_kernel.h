// Clang's CUDA wrapper includes a header of this name, and nvcc does not.
#pragma clang system_header
#ifdef GPURW_PRELUDE_HAS_ENDED
#include_next <curand_mtgp32_kernel.h>
#endif
