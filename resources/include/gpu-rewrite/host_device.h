//===- host_device.h - For headers that plain C++ reads too -----*- C++ -*-===//

#ifndef GPURW_HOST_DEVICE
#ifdef __CUDACC__
#define GPURW_HOST_DEVICE __host__ __device__
#else
#define GPURW_HOST_DEVICE
#endif
#endif
