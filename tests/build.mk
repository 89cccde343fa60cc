# Each suite's build.mk holds the rules for its programs, and adds them to TEST_NEEDS.

TESTS ?= tests
BATS_FLAGS ?=
TEST_JOBS ?= $(shell nproc)

SHARED_RULES := tests/fakes/build.mk tests/harness/build.mk
include $(SHARED_RULES)
TEST_NEEDS += $(ALL_FAKES)
include $(filter-out $(SHARED_RULES) tests/gpu/build.mk,$(sort $(wildcard tests/*/build.mk)))

.PHONY: test
test: all $(DEPS)/bats.ok $(TEST_NEEDS) ## run the tests; TESTS=tests/cuda runs some of them
	BUILD=$(abspath $(BUILD)) DEPS=$(abspath $(DEPS)) V=$(V) TEST_JOBS=$(TEST_JOBS) \
	    scripts/run-tests.sh $(BATS_FLAGS) $(TESTS)
