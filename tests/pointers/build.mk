# `ask` (see tests/harness/steps.h) with the steps about pointers, and libraries that register memory.

POINTERS_DIR := $(BUILD)/tests/pointers
TEST_NEEDS += $(addprefix $(POINTERS_DIR)/,libregisters.so librival.so)

$(POINTERS_DIR)/%.o: tests/pointers/%.c tests/harness/steps.h $(FAKE_HEADERS)
	$(ASK_COMPILE)

$(call ask_way,pointers,pointers/pointer,libcuda.so.1)

$(POINTERS_DIR)/lib%.so: tests/pointers/%.c $(FAKES)/libcuda.so.1
	mkdir -p $(@D) && $(COMPILE) -fPIC -shared -o $@ $^ $(WITH_FAKES)

POINTERS_PROGRAMS := $(addprefix $(POINTERS_DIR)/,asks_in_free learning_race)
TEST_NEEDS += $(POINTERS_PROGRAMS)
$(POINTERS_PROGRAMS): $(POINTERS_DIR)/%: tests/pointers/%.c $(FAKES)/libcuda.so.1
	mkdir -p $(@D) && $(COMPILE) -o $@ $^ $(WITH_FAKES)
