# `ask` (see tests/harness/steps.h) for the other vendors, and the Python and Java programs.

VENDORS_DIR := $(BUILD)/tests/vendors

$(call suite,vendors,cnrt every_vendor): $(call asks,cnrt4 cnrt6)
$(call suite,vendors,every_vendor hold nvml zeros): $(call asks,nvml)
$(call suite,vendors,every_vendor hold zeros): $(COMMAND) $(DEPS)/jq.ok
$(call suite,vendors,every_vendor opencl): $(call asks,opencl opencl-plain)
$(call suite,vendors,hold nvml): $(DEPS)/pynvml
tests/vendors/every_vendor.bats: $(call asks,driver) $(BUILD)/tests/table/rows
tests/vendors/hold.bats: $(VENDORS_DIR)/reloads_nvml

$(call ask_way,opencl,vendors/opencl,opencl/libOpenCL.so.1)
$(call ask_way,opencl-plain,vendors/opencl,libOpenCL-plain.so)
$(call ask_way,cnrt4,vendors/cnrt4,libcnrt.so.4)
$(call ask_way,cnrt6,vendors/cnrt6,libcnrt.so.6)
$(call ask_way,nvml,vendors/nvml vendors/hold vendors/zeros,libnvidia-ml.so.1)

$(DEPS)/pynvml:
	@$(FETCH) wheels $@ 'nvidia-ml-py==12.*'

JDK := $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
JNI_FLAGS := -isystem $(JDK)/include -isystem $(JDK)/include/linux
TIDY_FLAGS += $(JNI_FLAGS)
tests/vendors/jvm.bats: $(if $(JDK),$(VENDORS_DIR)/Pool.class $(VENDORS_DIR)/libpool.so)

$(VENDORS_DIR)/Pool.class: tests/vendors/Pool.java
	@mkdir -p $(@D)
	javac -Xlint:all -d $(@D) $<

$(VENDORS_DIR)/libpool.so: tests/vendors/pool.c $(FAKES)/libcudart.so.12
	$(TEST_LINK) $(JNI_FLAGS) -fPIC -shared

$(VENDORS_DIR)/reloads_nvml: private TEST_FLAGS := -Wl,--no-as-needed
