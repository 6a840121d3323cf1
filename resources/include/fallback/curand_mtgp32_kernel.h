// Clang's CUDA wrapper includes a header of this name. This empty one is found
// only where the toolkit was installed without cuRAND.
