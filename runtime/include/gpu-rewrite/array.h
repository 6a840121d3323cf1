//===- array.h - Arrays on a device -----------------------------*- C++ -*-===//
//
// Plain C++17. Built by gpu-rewrite, each assignment, reduction and launch is a
// rewritten kernel for the GPU and for CPU threads. Built by another compiler,
// it is a loop.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_RUNTIME_ARRAY_H
#define GPU_REWRITE_RUNTIME_ARRAY_H

#include <gpu-rewrite/array/atomic.h>
#include <gpu-rewrite/array/host_copy.h>
#include <gpu-rewrite/array/launch.h>
#include <gpu-rewrite/array/operators.h>
#include <gpu-rewrite/array/random.h>
#include <gpu-rewrite/array/ranges.h>
#include <gpu-rewrite/array/reduce.h>
#include <gpu-rewrite/array/scan.h>

#endif // GPU_REWRITE_RUNTIME_ARRAY_H
