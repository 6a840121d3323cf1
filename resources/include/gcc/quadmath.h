// Only GCC has this header.
#include GPURW_QUADMATH_HEADER
