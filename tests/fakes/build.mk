# The fake vendor libraries. fake.h says how a test controls them.

FAKES := $(BUILD)/fakes
FAKE_HEADERS := $(wildcard tests/fakes/*.h)
FAKE_CONTROL := $(FAKES)/libfake.so

#   libcudart-copy.so.12   renamed, as in a wheel: its symbols keep the version libcudart.so.12
#   libcudart-plain.so     its symbols have no version
#   libcudart-emulated.so  the same, and it loads no driver
#   old/libcuda.so.1       put its directory first in LD_LIBRARY_PATH; only runtime 11 accepts it
#   opencl/                apart, so that programs on the real OpenCL do not find it
FAKE_RUNTIMES := $(addprefix $(FAKES)/libcudart,.so.11.0 .so.12 .so.13 -copy.so.12 -plain.so -emulated.so)
FAKE_DRIVERS := $(FAKES)/libcuda.so.1 $(FAKES)/old/libcuda.so.1
FAKE_OPENCLS := $(FAKES)/opencl/libOpenCL.so.1 $(FAKES)/libOpenCL-plain.so
FAKE_CNRTS := $(FAKES)/libcnrt.so.4 $(FAKES)/libcnrt.so.6
FAKE_LIBRARIES := $(FAKE_DRIVERS) $(FAKE_RUNTIMES) $(FAKE_OPENCLS) $(FAKE_CNRTS) $(FAKES)/libnvidia-ml.so.1
ALL_FAKES := $(FAKE_CONTROL) $(FAKE_LIBRARIES) $(FAKES)/libcudart_static.a

# To build a program on the fakes: $(COMPILE) -o $@ $< $(FAKES)/libcudart.so.12 $(WITH_FAKES)
# Its RUNPATH yields to LD_LIBRARY_PATH.
WITH_FAKES = -Itests/fakes $(FAKE_CONTROL) $(LDFLAGS) -pthread -ldl \
    -Wl,--enable-new-dtags,-rpath,$(abspath $(FAKES))

.PHONY: fakes
fakes: $(ALL_FAKES) ## build the fake vendor libraries

$(FAKE_CONTROL): tests/fakes/control.c tests/fakes/machine.c $(FAKE_HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -shared -Wl,-soname,$(@F),-Bsymbolic,-z,nodelete $(LDFLAGS) -o $@ $(filter %.c,$^)

$(FAKE_DRIVERS) $(FAKES)/libcudart-emulated.so: $(addprefix tests/fakes/,driver.c memory.c system_calls.c)
$(FAKES)/libcuda.so.1: tests/fakes/driver_for_mpi.c
$(FAKE_RUNTIMES): tests/fakes/runtime.c
$(FAKE_OPENCLS): tests/fakes/opencl.c $(DEPS)/opencl.ok
$(FAKE_CNRTS): tests/fakes/cnrt.c
$(FAKES)/libnvidia-ml.so.1: tests/fakes/nvml.c tests/fakes/nvml_for_gpustat.c

$(FAKES)/old/libcuda.so.1: private FAKE_FLAGS := -DOLD_DRIVER
$(FAKES)/libcudart.so.11.0: private FAKE_FLAGS := -DRUNTIME=11080
$(FAKES)/libcudart.so.12: private FAKE_FLAGS := -DRUNTIME=12090
$(FAKES)/libcudart.so.13: private FAKE_FLAGS := -DRUNTIME=13020
$(FAKES)/libcudart-copy.so.12: private FAKE_FLAGS := -DRUNTIME=12010
$(FAKES)/libcudart-plain.so: private FAKE_FLAGS := -DRUNTIME=12020
$(FAKES)/libcudart-emulated.so: private FAKE_FLAGS := -DRUNTIME=12030 -DEMULATED
$(FAKE_CNRTS): private FAKE_FLAGS = -DCNRT_VERSION=$(subst .,,$(suffix $@))

# The body of each fake's version script.
FAKE_EXPORTS = { global: *; };
$(FAKES)/libcudart.so.%: private FAKE_EXPORTS = $(@F) { global: cuda*; local: *; };
$(FAKES)/libcudart-copy.so.12: private FAKE_EXPORTS = libcudart.so.12 { global: cuda*; local: *; };
$(FAKES)/libcudart-emulated.so: private FAKE_EXPORTS = { global: cuda*; local: *; };
$(FAKES)/opencl/libOpenCL.so.1: private FAKE_EXPORTS = OPENCL_1.0 { global: cl*; local: *; };

$(FAKE_LIBRARIES): $(FAKE_CONTROL) $(FAKE_HEADERS)
	@mkdir -p $(@D)
	@echo '$(FAKE_EXPORTS)' >$@.map
	$(COMPILE) $(FAKE_FLAGS) -fPIC -shared -Wl,-soname,$(@F),-Bsymbolic,--version-script,$@.map \
	    -Wl,-rpath,'$$ORIGIN' -o $@ $(filter %.c,$^) $(WITH_FAKES)

# Hidden, as in NVIDIA's archive: nothing can interpose on a static runtime's own functions.
$(FAKES)/libcudart_static.a: tests/fakes/runtime.c $(FAKE_HEADERS) | $(FAKE_CONTROL) $(FAKES)/libcuda.so.1
	$(COMPILE) -DRUNTIME=12090 -fPIC -fvisibility=hidden -c -o $(@:.a=.o) $<
	$(AR) rcs $@ $(@:.a=.o)

TIDY_FLAGS += -DRUNTIME=12090 -DCNRT_VERSION=4
