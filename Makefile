# Shortcuts over CMake. Each target first installs the Debian packages that it needs and that are missing.
BUILD ?= build
JOBS ?= $(shell nproc)
# `make lint` skips the files that are as in this commit. Give LINT_BASE=none to check all.
LINT_BASE ?= origin/main
PREFIX ?= /usr/local
VENV = $(BUILD)/venv
# The release of PyTorch that `make test-torch` tests.
TORCH ?= 2.13
# It gets that, and the tools of `make wheel`, from conda-forge. It may be mamba or conda too.
CONDA ?= micromamba
TORCH_ENV = $(abspath $(BUILD))/torch-$(TORCH)
BELAY = $(BUILD)/bin/belay
# A directory that plain cmake has configured keeps its generator.
CONFIGURE = cmake -S . -B $(BUILD) $(if $(wildcard $(BUILD)/CMakeCache.txt),,-G Ninja)

.PHONY: all demo wheel test-build test test-torch docs lint bench bench-torch bench-tilers fit install clean

all:
	@scripts/install-packages build
	@test -f $(BUILD)/CMakeCache.txt || $(CONFIGURE) -DBUILD_TESTING=OFF
	cmake --build $(BUILD) -j $(JOBS) --target belay belay_tiling

demo: all
	$(BELAY) run examples/scale_add --input x=float32:3,33337 --input y=float32:3,33337 --attr alpha=0.5 \
	  --expect 'z=x*alpha+y'

# Python's packages for the tests and the lint.
$(VENV)/ready: tests/python/requirements.txt
	@scripts/install-packages python
	/usr/bin/python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

wheel:
	scripts/build-wheel $(CONDA) $(abspath $(BUILD))/wheel dist

test-build: $(VENV)/ready
	@scripts/install-packages build test
	$(CONFIGURE) -DBUILD_TESTING=ON -DBELAY_PYTHON_PACKAGE=ON "-DPython_EXECUTABLE=$$(realpath -s $(VENV))/bin/python"
	cmake --build $(BUILD) -j $(JOBS)

test: test-build
	cd $(BUILD) && ctest -j $(JOBS) --output-on-failure --no-tests=error

# Its Python is of the same release as that of $(VENV), for which the package belay is built.
$(TORCH_ENV)/ready: | $(VENV)/ready
	@command -v $(CONDA) >/dev/null || { echo "PyTorch comes from conda-forge: install micromamba, or give CONDA=conda" >&2; exit 2; }
	$(CONDA) create --quiet --yes --prefix "$(TORCH_ENV)" --override-channels --channel conda-forge \
	  "python=$$($(VENV)/bin/python -c 'import sysconfig; print(sysconfig.get_python_version())')" \
	  'pytorch=$(TORCH).*=cpu_generic*' cloudpickle ml_dtypes ninja numpy pip pybind11 pytest setuptools
	@touch "$@"

IN_TORCH_ENV = PATH="$(abspath $(BUILD))/site/belay/bin:$(TORCH_ENV)/bin:$$PATH" BELAY_CACHE_DIR="$(abspath $(BUILD))/python-cache"

test-torch: test-build $(TORCH_ENV)/ready
	$(IN_TORCH_ENV) PYTHONPATH="$(abspath $(BUILD))/site" python -B -m pytest -q -p no:cacheprovider tests/torch

# The pages of docs/reference that are made from tables. A test fails while one is stale.
docs: test-build
	BELAY_WRITE_DOCS=1 $(BUILD)/bin/belay_tests '--gtest_filter=ReferencePages.*'

lint: $(VENV)/ready $(TORCH_ENV)/ready
	@scripts/install-packages build test lint
	scripts/lint $(BUILD)/lint $(VENV) $(LINT_BASE) "$(TORCH_ENV)"

# The baselines are those of the NumPy in $(VENV), since Debian's is old and its BLAS is slower.
bench: all $(VENV)/ready
	@scripts/install-packages bench
	$(VENV)/bin/python bench/row_styles.py $(BELAY)
	$(VENV)/bin/python bench/scale_add.py $(BELAY)
	$(VENV)/bin/python bench/ascend950.py $(BELAY)
	$(VENV)/bin/python bench/aclnn_call.py $(BELAY)
	$(VENV)/bin/python bench/program_threads.py $(BELAY)
	$(VENV)/bin/python bench/checked.py $(BELAY)
	$(VENV)/bin/python bench/sweep.py $(BELAY)
	$(VENV)/bin/python bench/profile_cost.py $(BELAY)
	$(VENV)/bin/python bench/cube_speed.py $(BELAY)

bench-torch: test-build $(TORCH_ENV)/ready
	$(IN_TORCH_ENV) belay exec -- python -B bench/npu_device.py

# DATA holds reference/, the vendor's recorded answers, and measurements/, published times. Neither is in this repository.
bench-tilers: all
	@test -d "$(DATA)/reference" || { echo "usage: make bench-tilers DATA=DIR" >&2; exit 2; }
	@scripts/install-packages bench
	cmake --build $(BUILD) -j $(JOBS) --target benchmarks
	$(BUILD)/bench/matmul_tiler quality "$(DATA)/reference/matmul.csv"
	$(BUILD)/bench/matmul_robustness "$(DATA)/reference/matmul.csv"
	$(BUILD)/bench/matmul_tiler tuned "$(DATA)/measurements/matmul_tuned_choices.csv"
	$(BUILD)/bench/conv_tiler quality "$(DATA)/reference/conv3d_bp_input.csv"
	$(BUILD)/bench/windowed_tilers
	/usr/bin/python3 bench/tiler_instructions.py $(BUILD)/bench "$(DATA)/reference"
	$(BUILD)/bench/replay_tilings "$(DATA)/reference" 1e10

fit: all
	@test -d "$(DATA)/measurements" || { echo "usage: make fit DATA=DIR" >&2; exit 2; }
	cmake --build $(BUILD) -j $(JOBS) --target fit_rates model_agreement
	$(BUILD)/bench/fit_rates "$(DATA)/measurements" docs/estimates.svg $(if $(TRACES),"$(TRACES)")
	$(BUILD)/bench/model_agreement

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD)

-include tests/deep.mk
