# The table as text, and the newest headers that it has been reviewed against.

TABLE_ROWS := $(BUILD)/tests/table/rows
$(call suite,table): $(TABLE_ROWS) $(DEPS)/cuda11 $(DEPS)/cuda12 $(DEPS)/cuda13.5 \
    $(BUILD)/no-profiler/libpropcache.so $(BUILD)/tests/stress/parse $(ASK_DIR)/ask-driver

$(TABLE_ROWS): $(filter $(BUILD)/obj/shim/common/%,$(SHIM_OBJECTS))

$(DEPS)/cuda13.5:
	@$(FETCH) wheels $@ 'nvidia-cuda-runtime==13.5.*' 'nvidia-cuda-crt==13.5.*' \
	    'nvidia-nvml-dev==13.5.*'
