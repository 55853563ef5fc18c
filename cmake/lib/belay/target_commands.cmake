# What both a kernel-launch project and one in the ASC language may call for a target.
function(ascendc_compile_definitions target)
  list(REMOVE_ITEM ARGN PRIVATE)
  target_compile_definitions(${target} PRIVATE ${ARGN})
endfunction()

function(ascendc_compile_options target)
  list(REMOVE_ITEM ARGN PRIVATE)
  target_compile_options(${target} PRIVATE ${ARGN})
endfunction()

function(ascendc_include_directories target)
  list(REMOVE_ITEM ARGN PRIVATE)
  target_include_directories(${target} PRIVATE ${ARGN})
endfunction()
