CLI_TESTS := $(BUILD)/tests/cli
CLI_ASKERS := $(addprefix $(CLI_TESTS)/ask-,static shared)

$(call suite,cli): $(COMMAND) $(DEPS)/jq.ok $(CLI_ASKERS) $(CLI_TESTS)/forge $(CLI_TESTS)/cppflags
$(call suite,cli,ages fleet prometheus records timeline): $(CLI_TESTS)/version1 $(CLI_TESTS)/version2
$(call suite,cli,blame children): $(CLI_TESTS)/starts_child
$(call suite,cli,blame doctor findings verify): $(CLI_TESTS)/vendors
$(call suite,cli,children holder): $(call asks,driver static)
$(call suite,cli,connections figures findings timeline verdicts): $(CLI_TESTS)/clocked
$(call suite,cli,doctor scan sites): $(DEPS)/cuda12
$(call suite,cli,report scan secrets): $(CLI_TESTS)/timed
tests/cli/connections.bats: $(ASK_DIR)/streams
tests/cli/disks.bats: $(NFS_DISK) $(BUILD)/tests/table/rows
tests/cli/scan.bats: $(DEPS)/cuda11
tests/cli/signals.bats: $(CLI_TESTS)/count_signals

$(CLI_TESTS)/ask-static: $(FAKES)/libcudart_static.a
$(CLI_TESTS)/ask-shared: $(FAKES)/libcudart.so.12
$(CLI_ASKERS): private TEST_FLAGS := -g -Wl,--build-id
$(CLI_ASKERS): tests/cli/ask.c | $(HEADERS)
	$(TEST_LINK)

$(CLI_TESTS)/timed: $(FAKES)/libcudart.so.12
$(CLI_TESTS)/clocked: $(addprefix $(FAKES)/,libcudart.so.12 libcuda.so.1 libnvidia-ml.so.1)
$(CLI_TESTS)/vendors: $(addprefix $(FAKES)/,libOpenCL-plain.so libnvidia-ml.so.1 libcnrt.so.4)
$(CLI_TESTS)/clocked: private TEST_FLAGS := -g -rdynamic
$(CLI_TESTS)/vendors: private TEST_FLAGS := -g
$(CLI_TESTS)/forge: common/record_format.h

# For the tests that compile a program in a way of their own.
$(CLI_TESTS)/cppflags: $(HEADERS)
	@mkdir -p $(@D)
	@echo $(foreach word,$(DEPS_CPPFLAGS),$(if $(filter -%,$(word)),$(word),$(abspath $(word)))) >$@

FUZZ_RECORDS_FLAGS ?= -max_total_time=60

$(CLI_TESTS)/fuzz $(CLI_TESTS)/fuzz_scan: $(CLI_TESTS)/%: tests/cli/%.c $(filter-out cli/main.c,$(CLI_SOURCES)) | $(CLI_GENERATED)
	@mkdir -p $(@D)
	clang $(ALL_CPPFLAGS) $(CLI_CFLAGS) -O1 -g -fsanitize=fuzzer,address,undefined \
	    -fno-sanitize-recover=all -o $@ $^ $(CLI_LIBS)

# The seed of version 1 is packed: the OFFSET,SIZE of each part that it uses.
.PHONY: fuzz-records
fuzz-records: $(addprefix $(CLI_TESTS)/,fuzz version1 version2) ## fuzz the record reader (needs clang)
	@mkdir -p $<-corpus && $(CLI_TESTS)/version1 >$<-seed
	@$(CLI_TESTS)/version2 | head -c 1025 >$<-corpus/seed2
	@$(CLI_TESTS)/version2 later | head -c 8191 >$<-corpus/seed2-later
	@for part in 24,360 1048704,48 1245312,720 1613952,8 1616000,96 1628288,128; do \
	    tail -c +$$(($${part%,*} + 1)) $<-seed | head -c $${part#*,}; done >$<-corpus/seed
	$< -close_fd_mask=2 -artifact_prefix=$<- $(FUZZ_RECORDS_FLAGS) $<-corpus

$(CLI_TESTS)/starts_child: tests/cli/starts_child.c $(CLI_TESTS)/pidfd_spawn.so
	$(COMPILE) -o $@ $(abspath $^)

FUZZ_SCAN_SEED = $(COMPILE) -g0 -shared -fPIC -Wl,-z,noseparate-code tests/cli/scanned.c

.PHONY: fuzz-scan
fuzz-scan: $(CLI_TESTS)/fuzz_scan ## fuzz scan's readers for FUZZ_SECONDS (needs clang)
	@mkdir -p $<-corpus && echo '"a-1.dist-info/RECORD",,' >$<-corpus/list
	$(FUZZ_SCAN_SEED) -o $<-corpus/shared
	$(FUZZ_SCAN_SEED) -o $<-corpus/stripped -s tests/cli/like_old_runtime.c
	cd $(<D) && ./$(<F) -max_total_time=$(FUZZ_SECONDS) -timeout=5 $(<F)-corpus
