# What the build needs from elsewhere. Each is fetched only if this machine lacks it.

DEPS ?= build/deps
FETCH = DEPS=$(DEPS) CC='$(CC)' scripts/fetch.sh
export PATH := $(PATH):$(abspath $(DEPS))/root/usr/bin

$(DEPS)/uthash.ok:
	@$(FETCH) header uthash.h uthash-dev && touch $@

$(DEPS)/opencl.ok:
	@$(FETCH) header CL/cl.h opencl-c-headers && touch $@

$(DEPS)/bats.ok:
	@$(FETCH) command bats bats && touch $@

# NVIDIA's runtimes. The directory of runtime N is $(CUDART_N), with include/ and lib/.
CUDART_11 := $(DEPS)/cuda11/nvidia/cuda_runtime
CUDART_12 := $(DEPS)/cuda12/nvidia/cuda_runtime
CUDART_13 := $(DEPS)/cuda13/nvidia/cu13

$(DEPS)/cuda11:
	@$(FETCH) wheels $@ 'nvidia-cuda-runtime-cu11==11.8.*'

$(DEPS)/cuda12:
	@$(FETCH) wheels $@ 'nvidia-cuda-runtime-cu12==12.9.*'

$(DEPS)/cuda13:
	@$(FETCH) wheels $@ 'nvidia-cuda-runtime==13.0.*' 'nvidia-cuda-crt==13.0.*' \
	    'nvidia-nvml-dev==13.0.*'

# A toolkit's headers if they are of CUDA 12 or later. What it lacks comes from the wheels.
TOOLKITS := $(CUDA_HOME) $(CUDA_PATH) /usr/local/cuda /usr
CUDA_INCLUDE ?= $(patsubst %/cuda.h,%,$(firstword $(shell \
    grep -lsE 'define +CUDA_VERSION +1[2-9]' $(TOOLKITS:%=%/include/cuda.h))))
CUDA_HEADERS := $(addprefix $(CUDA_INCLUDE)/,cuda.h cuda_runtime_api.h crt/host_defines.h nvml.h)
CUDA_WHEELS := $(if $(filter-out $(wildcard $(CUDA_HEADERS)),$(CUDA_HEADERS)),$(DEPS)/cuda13)

HEADERS := $(DEPS)/uthash.ok $(DEPS)/opencl.ok $(CUDA_WHEELS)
DEPS_CPPFLAGS := $(addprefix -isystem ,$(filter-out /usr/include,$(CUDA_INCLUDE))) \
    $(addprefix -idirafter ,$(if $(CUDA_WHEELS),$(CUDART_13)/include) $(DEPS)/root/usr/include)
