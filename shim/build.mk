LIBRARY := $(BUILD)/libpropcache.so
# process.c is first so that its variables, which every process touches, share the page that the
# loader touches anyway.
SHIM_SOURCES := shim/process.c $(filter-out shim/process.c,$(wildcard shim/*.c shim/*/*.[cS]))
SHIM_OBJECTS := $(SHIM_SOURCES:%=$(BUILD)/obj/%.o)
GENERATED := $(BUILD)/include/cuda_attributes.h

# A preloaded library's thread-locals sit in static storage, so they cost no call. The exports are
# made by assembler directives, which link-time optimisation would drop.
SHIM_CFLAGS := -Ishim -fPIC -fvisibility=hidden -ftls-model=initial-exec -fno-plt -fno-lto \
    -Wno-unused-parameter -Wno-missing-field-initializers \
    $(if $(findstring thread,$(filter -fsanitize=%,$(CFLAGS))),-DPROPCACHE_THREAD_SANITIZER)

# Sanitizers call dlsym before they are ready to run instrumented code.
$(BUILD)/obj/shim/loader/dlsym.c.o: SHIM_CFLAGS += -fno-sanitize=all

all: $(LIBRARY)

# Each segment is a mapping that every process pays for at start-up.
$(LIBRARY): $(SHIM_OBJECTS) $(BUILD)/exports.map
	$(CC) $(ALL_CFLAGS) -shared -Wl,-soname,$(@F),--version-script,$(BUILD)/exports.map \
	    -Wl,-z,nodelete,-z,noexecstack,-z,relro,-z,now,-z,noseparate-code $(LDFLAGS) -o $@ $(SHIM_OBJECTS)

$(BUILD)/obj/shim/%.o: shim/% | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) $(SHIM_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/exports.map: shim/exports.map.in shim/functions.h
	@mkdir -p $(@D)
	$(CC) -E -P -x assembler-with-cpp $< | tr -d \" >$@

$(GENERATED): $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) -E -P -include cuda.h -x c /dev/null | sed -n \
	    's/^ *CU_DEVICE_ATTRIBUTE_\([A-Z0-9_]*\) *= *\([0-9][0-9]*\).*/ATTRIBUTE(\1, \2)/p' >$@
	@test -s $@

-include $(SHIM_OBJECTS:.o=.d)
