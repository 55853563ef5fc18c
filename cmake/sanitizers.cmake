# -DBELAY_SANITIZE=asan (with UBSan) or tsan instruments Belay itself. Operators are not: the tests' have faults on purpose.
set(BELAY_SANITIZE "" CACHE STRING "asan or tsan")
if(BELAY_SANITIZE STREQUAL "asan")
  set(sanitizers address,undefined)
  set(runtimes "-lasan -lubsan")
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
elseif(BELAY_SANITIZE STREQUAL "tsan")
  set(sanitizers thread)
  set(runtimes -ltsan)
elseif(BELAY_SANITIZE)
  message(FATAL_ERROR "BELAY_SANITIZE is '${BELAY_SANITIZE}'; choose asan or tsan")
else()
  return()
endif()

# The rest would take longer to optimise than to run.
set(is_hot "$<IN_LIST:$<TARGET_PROPERTY:NAME>,belay_runtime$<SEMICOLON>belay_tiler_objects>")
add_compile_options(-fsanitize=${sanitizers} -fno-omit-frame-pointer -g1 $<IF:${is_hot},-Og,-O0>)
add_link_options(-fsanitize=${sanitizers})

# A program that uses an instrumented library must load the sanitizer first. This compiler goes on the tests' PATH.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/sanitizer-bin/c++ CONTENT "#!/bin/sh
exec '${CMAKE_CXX_COMPILER}' -Wl,--push-state,--no-as-needed ${runtimes} -Wl,--pop-state \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
