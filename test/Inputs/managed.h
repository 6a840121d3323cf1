// Managed memory for the self-checking programs.
#pragma once
#include "expect.h"
#include <initializer_list>

template <class T> T *managed(std::initializer_list<T> values, int room = 16) {
  T *memory;
  cudaMallocManaged(&memory, room * sizeof(T));
  for (int i = 0; i < room; ++i)
    memory[i] = i < int(values.size()) ? values.begin()[i] : T();
  return memory;
}
