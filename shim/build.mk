LIBRARY := $(BUILD)/libpropcache.so
# What `make install` and every package ship.
LIBRARIES := $(LIBRARY)
PROCESSOR := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
# Every process runs these at its start. Being first, their variables share the page that the loader
# touches anyway, and their code is mapped in by few page faults.
SHIM_FIRST := shim/start.c $(addprefix shim/entry/,library_init.c rebind.c guards.c) \
    $(addprefix shim/base/,lock.c process.c glibc_only.c) \
    $(addprefix shim/loader/,objects.c references.c symbols.c unloads.c loads.c) \
    shim/entry/dlsym.c shim/snapshot/snapshot.c common/settings.c \
    $(addprefix shim/record/,job.c life.c run.c)
SHIM_SOURCES := $(SHIM_FIRST) $(filter-out $(SHIM_FIRST),$(wildcard shim/*/*.c common/*.c)) \
    shim/entry/$(PROCESSOR).S
SHIM_OBJECTS := $(patsubst %,$(BUILD)/obj/shim/%.o,$(SHIM_SOURCES:shim/%=%))

# A preloaded library's thread-locals sit in static storage, so they cost no call. The exports are
# made by assembler directives, which link-time optimisation would drop.
SHIM_CFLAGS := -I. -Ishim -fPIC -fvisibility=hidden -ftls-model=initial-exec -fno-lto \
    -include shim/base/glibc_only.h -Wno-unused-parameter -Wno-missing-field-initializers \
    $(if $(findstring thread,$(filter -fsanitize=%,$(CFLAGS))),-DPROPCACHE_THREAD_SANITIZER)

# Sanitizers call dlsym before they are ready to run instrumented code.
$(patsubst %,$(BUILD)/obj/shim/%.c.o,entry/dlsym entry/guards loader/loads loader/next common/functions): \
    SHIM_CFLAGS += -fno-sanitize=all

# Looking imports up is half of what every process would pay at its start, so they are bound at their
# first call. That takes 3 KB of the caller's stack once, and a jump ever after, which hits are spared.
$(patsubst %,$(BUILD)/obj/shim/apis/%.c.o,cached current_device pointers): SHIM_CFLAGS += -fno-plt

all: $(LIBRARY)

# Each segment is a mapping that every process pays for at start-up. The empty _fini lies past all
# other code, and calling it would cost a page fault. Naming one that does not exist prevents that.
$(LIBRARY): $(SHIM_OBJECTS) $(BUILD)/exports.map
	$(CC) $(ALL_CFLAGS) -shared -Wl,-soname,$(@F),--version-script,$(BUILD)/exports.map \
	    -Wl,-z,nodelete,-z,noexecstack,-z,relro,-z,noseparate-code,-fini,none $(LDFLAGS) \
	    -o $@ $(SHIM_OBJECTS)

SHIM_COMPILE = mkdir -p $(@D) && $(COMPILE) $(SHIM_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/shim/%.o: shim/% | $(DEPS)/uthash.ok
	$(SHIM_COMPILE)

$(BUILD)/obj/shim/common/%.o: common/%
	$(SHIM_COMPILE)

$(BUILD)/exports.map: shim/entry/exports.map.in api/versions.h
	@mkdir -p $(@D)
	$(CC) -I. -E -P -x assembler-with-cpp $< | tr -d \" >$@

-include $(SHIM_OBJECTS:.o=.d)
