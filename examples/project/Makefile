# This file knows nothing of gpu-rewrite:
#   make NVCC="gpu-rewrite launch nvcc"
#   make NVCC="gpu-rewrite launch --emulator nvcc"    # without a GPU
NVCC ?= nvcc
NVCCFLAGS ?= -O2 -arch=sm_75
OBJECTS = main.o waves.o

waves: $(OBJECTS)
	$(NVCC) $(NVCCFLAGS) $(LDFLAGS) $^ -o $@

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -MMD -MP -c $< -o $@

clean:
	$(RM) waves $(OBJECTS) $(OBJECTS:.o=.d)

.PHONY: clean
-include $(OBJECTS:.o=.d)
