# `ask` (see tests/harness/steps.h) with the steps of short processes, and the fuzzer of the reader.

SNAPSHOT_DIR := $(BUILD)/tests/snapshot
TEST_NEEDS += $(SNAPSHOT_DIR)/keeps_address

$(SNAPSHOT_DIR)/%.o: tests/snapshot/%.c tests/harness/steps.h $(FAKE_HEADERS)
	$(ASK_COMPILE)

$(SNAPSHOT_DIR)/linked_steps.o: tests/snapshot/snapshot_steps.c tests/harness/steps.h $(FAKE_HEADERS)
	$(ASK_COMPILE) -DLINKED -fplt

$(call ask_way,short,snapshot/snapshot,libfake.so)
$(call ask_way,short-linked,snapshot/linked,libcuda.so.1)
$(call ask_way,short-12,snapshot/counting snapshot/snapshot cuda/runtime,libcudart.so.12)
$(call ask_way,short-13,snapshot/counting snapshot/snapshot cuda/runtime,libcudart.so.13)
$(call ask_way,short-static,snapshot/counting snapshot/snapshot cuda/runtime,libcudart_static.a)

$(SNAPSHOT_DIR)/keeps_address: tests/snapshot/keeps_address.c $(FAKES)/libcuda.so.1
	mkdir -p $(@D) && $(COMPILE) -o $@ $^ $(WITH_FAKES)

.PHONY: fuzz-snapshot
fuzz-snapshot: ## fuzz the reader of snapshots for FUZZ_SECONDS; needs clang
	@mkdir -p $(SNAPSHOT_DIR)/corpus
	clang $(ALL_CPPFLAGS) $(ALL_CFLAGS) -I. -fsanitize=fuzzer,address,undefined \
	    -fno-sanitize-recover=all -o $(SNAPSHOT_DIR)/fuzz tests/snapshot/fuzz.c common/*.c
	cd $(SNAPSHOT_DIR) && ./fuzz -max_total_time=$(FUZZ_SECONDS) corpus

TEST_NEEDS += $(SNAPSHOT_DIR)/plug_in.so
$(SNAPSHOT_DIR)/plug_in.so: tests/snapshot/plug_in.c $(FAKES)/libcuda.so.1
	mkdir -p $(@D) && $(COMPILE) -fPIC -shared -o $@ $^ $(WITH_FAKES)
