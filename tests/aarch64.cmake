# Read at the end of project() by scripts/test-aarch64's build, which is not optimised, apart from the arithmetic:
# only an optimiser would fuse or reorder it.
file(GLOB arithmetic ${PROJECT_SOURCE_DIR}/src/numeric/*.cpp)
cmake_language(DEFER CALL set_source_files_properties ${arithmetic} TARGET_DIRECTORY belay_runtime
               PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
