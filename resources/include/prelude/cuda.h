// Clang's CUDA wrapper includes a header of this name, of which it needs little
// but the version. nvcc does not, and a project may have one of its own.
#pragma clang system_header
#ifdef GPURW_PRELUDE_HAS_ENDED
#include_next <cuda.h>
#else
#include <stdint.h>
typedef uint32_t cuuint32_t;
#define CUDA_VERSION GPURW_CUDA_VERSION
#endif
