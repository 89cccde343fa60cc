# The programs of scripts/check-gpu.sh.

NVCC ?= $(shell command -v nvcc)

KIT_TRANSCRIPT := $(KIT_DEVICE) $(BUILD)/obj/kit/scripts/gpu/transcript.o
KIT_STATES := $(KIT_TRANSCRIPT) $(BUILD)/obj/kit/scripts/gpu/states.o
CHECK_PROGRAMS := $(addprefix $(KIT)/check/,find_gpu driver opencl)

$(KIT)/check/find_gpu: $(BUILD)/obj/kit/scripts/gpu/find_gpu.o $(KIT_DEVICE)
$(KIT)/check/driver: $(BUILD)/obj/kit/scripts/gpu/driver_survey.o $(KIT_STATES) $(FAKES)/libcuda.so.1
$(KIT)/check/opencl: $(BUILD)/obj/kit/scripts/gpu/opencl.o $(KIT_TRANSCRIPT) $(KIT)/lib/libOpenCL.so.1
$(CHECK_PROGRAMS):
	$(call KIT_LINK)

$(RUNTIMES:%=$(KIT)/check/%): $(KIT)/check/%: scripts/gpu/runtime_survey.c $(KIT_STATES) | $(WHEELS)
	$(call LINK_WITH_RUNTIME,$*)
$(KIT)/check/static-fake: $(RUNTIME_static-fake)

$(KIT)/check/launches: scripts/gpu/launches.cu
	mkdir -p $(@D) && $(NVCC) -g -o $@ $<

CHECK_SOURCES := $(patsubst scripts/gpu/%,$(KIT)/check/%,$(wildcard scripts/gpu/*.py scripts/gpu/*.cu))
$(CHECK_SOURCES): $(KIT)/check/%: scripts/gpu/%
	install -D -m 644 $< $@

$(KIT)/check-gpu.sh: scripts/check-gpu.sh
	install -D $< $@

KIT_FILES += $(KIT)/check-gpu.sh $(CHECK_SOURCES) $(CHECK_PROGRAMS) $(RUNTIMES:%=$(KIT)/check/%)

.PHONY: kit-files gpu-kit check-gpu
kit-files: $(KIT_FILES)

gpu-kit: kit-files $(if $(NVCC),$(KIT)/check/launches) ## put the check and the benchmarks in build/gpu, to copy elsewhere

check-gpu: gpu-kit ## compare every answer with and without the library, on this machine's GPU
	$(KIT)/check-gpu.sh
