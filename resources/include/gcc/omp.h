// GCC's header, whose locks have the sizes that its runtime expects.
#include GPURW_OPENMP_HEADER
