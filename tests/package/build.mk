TEST_NEEDS += $(BUILD)/tests/package/ask

$(BUILD)/tests/package/ask: tests/package/ask.c $(BUILD)/fakes/libcuda.so.1
	@mkdir -p $(@D)
	$(COMPILE) -g -o $@ $^ -Wl,-rpath-link,$(BUILD)/fakes
