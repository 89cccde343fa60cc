# The kit: all that the check and the benchmarks need, in one directory that can be copied to a
# machine with a GPU. These are the rules that they share; each adds its own files to KIT_FILES.

KIT := $(BUILD)/gpu

# No wheel has the static runtime 11. To include it, set STATIC_CUDART_11 to the libcudart_static.a
# of a toolkit 11.8, such as the one in Debian 12's nvidia-cuda-dev.
RUNTIMES := shared-11 shared-12 shared-13 static-12 static-13 static-fake \
    $(if $(STATIC_CUDART_11),static-11)
RUNTIME_shared-11 = $(CUDART_11)/lib/libcudart.so.11.0
RUNTIME_shared-12 = $(CUDART_12)/lib/libcudart.so.12
RUNTIME_shared-13 = $(CUDART_13)/lib/libcudart.so.13
RUNTIME_static-11 = $(STATIC_CUDART_11)
RUNTIME_static-12 = $(CUDART_12)/lib/libcudart_static.a
RUNTIME_static-13 = $(CUDART_13)/lib/libcudart_static.a
RUNTIME_static-fake = $(FAKES)/libcudart_static.a $(FAKE_CONTROL)
WHEELS := $(addprefix $(DEPS)/cuda,11 12 13)

# $(call cuda_headers,shared-12). Only the wheels of 13 have crt/ and nvml.h.
cuda_headers = -isystem $(CUDART_$(lastword $(subst -, ,$(subst fake,12,$1))))/include \
    -isystem $(CUDART_13)/include

# Programs link the fake driver and NVML only for their names: a run finds the machine's own.
# A RUNPATH yields to LD_LIBRARY_PATH, which is how a simulated run gets the fakes.
TIDY_FLAGS += -Itests/gpu -Wno-deprecated-declarations
KIT_HEADERS := $(wildcard tests/gpu/*.h bench/*/*.h)
KIT_COMPILE = mkdir -p $(@D) && $(CC) $1 -Itests/gpu $(ALL_CPPFLAGS) $(ALL_CFLAGS) \
    -Wno-deprecated-declarations -o $@
KIT_LINK = $(call KIT_COMPILE,$1) $(filter %.c %.o %.so %.so.1,$^) $2 $(LDFLAGS) -pthread -ldl -lrt \
    -Wl,--enable-new-dtags,-rpath,'$$ORIGIN/../lib'
LINK_WITH_RUNTIME = $(call KIT_LINK,$(call cuda_headers,$1),$(RUNTIME_$1))

$(BUILD)/obj/kit/%.o: %.c $(KIT_HEADERS) | $(HEADERS) $(DEPS)/cuda13
	$(call KIT_COMPILE,$(call cuda_headers,13)) -c $<

KIT_DEVICE := $(BUILD)/obj/kit/tests/gpu/device.o
KIT_BUFFERS := $(BUILD)/obj/kit/tests/gpu/buffers.o

# Open MPI's compiler. The programs need the same installation, with CUDA support, where they run.
MPICC ?= mpicc
MPI_HEADER := $(wildcard $(addsuffix /mpi.h,$(shell $(MPICC) --showme:incdirs 2>/dev/null)))
MPI_INCLUDES := $(MPI_HEADER:%/mpi.h=-isystem %)
MPI_FLAGS := $(if $(MPI_INCLUDES),$(MPI_INCLUDES) $(shell $(MPICC) --showme:link))
LINK_WITH_MPI = $(call KIT_LINK,$(call cuda_headers,13),$(MPI_FLAGS))
TIDY_FLAGS += $(MPI_INCLUDES)

$(KIT)/lib/libOpenCL.so.1 $(KIT)/lib/libcudart.so.11.0: | $(DEPS)/cuda11
	install -D $(CUDART_11)/lib/$(@F) $@

$(KIT)/lib/libcudart.so.12 $(KIT)/lib/libcudart.so.13: $(KIT)/lib/libcudart.so.%: | $(DEPS)/cuda%
	install -D $(CUDART_$*)/lib/$(@F) $@

KIT_FAKES := $(patsubst $(BUILD)/%,$(KIT)/%,$(filter-out %.a,$(ALL_FAKES)))
$(KIT_FAKES) $(KIT)/libpropcache.so $(KIT)/propcache: $(KIT)/%: $(BUILD)/%
	install -D $< $@

KIT_FILES := $(KIT)/libpropcache.so $(KIT)/propcache $(KIT_FAKES) \
    $(addprefix $(KIT)/lib/libcudart.so.,11.0 12 13)
