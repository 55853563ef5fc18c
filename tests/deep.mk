# Tests that take too long for CI. The Makefile includes this file; docs/internals/architecture.md describes the targets.
FUZZ_SECONDS ?= 600
FUZZERS ?= npy shapes launches
# Patterns of test files, as for BELAY_TESTS.
TESTS ?= *.cpp

.PHONY: fuzz test-asan test-tsan test-aarch64

fuzz:
	@scripts/install-packages fuzz
	cmake -S tests/fuzz -B $(BUILD)/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++-22
	cmake --build $(BUILD)/fuzz -j $(JOBS)
	for name in $(FUZZERS); do \
	  mkdir -p $(BUILD)/fuzz/corpus/$$name && \
	  $(BUILD)/fuzz/fuzz_$$name -max_total_time=$(FUZZ_SECONDS) -timeout=10 -max_len=4096 \
	    -artifact_prefix=$(BUILD)/fuzz/$$name- $(BUILD)/fuzz/corpus/$$name tests/fuzz/corpus/$$name || exit; \
	done

# Reports go to files, since a child's output may be dropped, and its death taken for the operator's fault.
# A child ends at a fatal finding without joining its cores, so leaked threads are not reported.
test-asan test-tsan: TREE = $(abspath $(BUILD))/$(@:test-%=%)
# GCC 12's sanitizers guess the bounds of a loaded kernel's thread-local storage, at times wrongly, and then die.
# Some tests crash an operator on purpose, so a crash is left to Belay to report.
test-asan test-tsan: OPTIONS = log_path='$(TREE)/reports/process':intercept_tls_get_addr=0:handle_segv=0
test-asan test-tsan: test-%:
	@scripts/install-packages build test
	cmake -S . -B "$(TREE)" -G Ninja -DCMAKE_BUILD_TYPE=None -DBELAY_SANITIZE=$* '-DBELAY_TESTS=$(TESTS)'
	cmake --build "$(TREE)" -j $(JOBS) --target belay_tests
	rm -rf "$(TREE)/reports" && mkdir "$(TREE)/reports"
	PATH="$(TREE)/sanitizer-bin:$$PATH" ASAN_OPTIONS="$(OPTIONS)" \
	  TSAN_OPTIONS="$(OPTIONS):report_signal_unsafe=0:report_thread_leaks=0" \
	  UBSAN_OPTIONS="$(OPTIONS):print_summary=1:report_error_type=1" \
	  ctest --test-dir "$(TREE)" -j $(JOBS) -E ^python --output-on-failure --no-tests=error; \
	  status=$$?; ! grep -rE 'SUMMARY|ERROR|FATAL' "$(TREE)/reports" && exit $$status

test-aarch64:
	@scripts/install-packages aarch64
	scripts/test-aarch64 $(BUILD)/aarch64 $(JOBS)
