COMMAND := $(BUILD)/propcache
CLI_SOURCES := $(wildcard cli/*.c cli/*/*.c common/*.c)
CLI_OBJECTS := $(CLI_SOURCES:%=$(BUILD)/obj/command/%.o)
CLI_GENERATED := $(HEADERS) $(BUILD)/include/cuda_runtime_names.h $(DEPS)/command.ok
CLI_CFLAGS := -Icli -I. -Wno-missing-field-initializers

# The command is copied to machines that have none of these, so only libc is linked dynamically.
CLI_LIBS = $(foreach lib,usr/lib lib,-L$(DEPS)/root/$(lib)/$(shell $(CC) -print-multiarch)) \
    -Wl,-Bstatic -ljansson -ldw -lelf -liberty -lz -llzma -lbz2 -lzstd -Wl,-Bdynamic \
    -ldl -lm -pthread

all: $(COMMAND)

$(COMMAND): $(CLI_OBJECTS)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(CLI_LIBS)

$(BUILD)/obj/command/%.o: % | $(CLI_GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) $(CLI_CFLAGS) -MMD -MP -c -o $@ $<

$(DEPS)/command.ok:
	@$(FETCH) header jansson.h libjansson-dev
	@$(FETCH) header elfutils/libdwfl.h libdw-dev
	@$(FETCH) header libiberty/demangle.h libiberty-dev
	@$(FETCH) header zlib.h zlib1g-dev
	@$(FETCH) header lzma.h liblzma-dev
	@$(FETCH) header bzlib.h libbz2-dev
	@$(FETCH) header zstd.h libzstd-dev
	@touch $@

# The runtime's public functions, which tell a static runtime's frames from the program's own.
$(BUILD)/include/cuda_runtime_names.h: $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) -E -P -include cuda_runtime_api.h -x c /dev/null | sed -n \
	    's/.*cudaError_t  *\(cuda[A-Za-z0-9]*\)[a-z0-9_]*(.*/"\1",/p' | sort -u >$@
	@test -s $@

.PHONY: bench-report
bench-report: all fakes $(BUILD)/tests/cli/ask-static ## time reports of 1,000 and 10,000 records
	BUILD=$(BUILD) bench/report.sh

JAX ?= $(DEPS)/jax

$(DEPS)/jax:
	@$(FETCH) wheels $@ 'jax==0.10.2' 'jaxlib==0.10.2' ml_dtypes numpy opt_einsum scipy

$(BUILD)/bench/jax_asker.so: bench/jax_asker.c | fakes $(HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -shared -fPIC -o $@ $< $(BUILD)/fakes/libcuda.so.1

.PHONY: bench-jax-report
bench-jax-report: all $(BUILD)/bench/jax_asker.so $(JAX) ## time the report of a JAX program
	BUILD=$(BUILD) JAX=$(JAX) bench/jax_report.sh

-include $(CLI_OBJECTS:.o=.d)
