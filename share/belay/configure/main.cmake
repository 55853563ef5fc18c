# Configures an operator's CMake files, so that Belay can learn its sources and flags from CMake's trace.
#
# Belay sets these before it includes this file:
#   belay_top          the folder that is the project's CMAKE_SOURCE_DIR
#   belay_is_whole     whether that has a script which declares a project
#   belay_root         the operator's folder, which may be the same
#   belay_directories  those to configure, in order, unless an earlier one adds them
#   belay_operators    in a library: that folder and those that it depends on; its other operators are left out
#   belay_with_tests   whether the folders of tests are wanted
#   belay_cann         the folder that stands in for CANN's
#
# Every variable here begins with belay_, because the project's code runs in the same scopes.

# It does nothing. Belay reads its arguments from the trace.
function(belay_fact)
endfunction()

function(belay_is_inside belay_result belay_path belay_folder)
  string(FIND "${belay_path}/" "${belay_folder}/" belay_at)
  string(COMPARE EQUAL ${belay_at} 0 ${belay_result})
  set(${belay_result} ${${belay_result}} PARENT_SCOPE)
endfunction()

get_filename_component(belay_binaries "${CMAKE_BINARY_DIR}" REALPATH)
set(belay_top_binaries "${belay_binaries}/top")
include("${CMAKE_CURRENT_LIST_DIR}/cann.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/side_effects.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/scripts.cmake")

# Redefining a command keeps the old one as _NAME. This moves CMake's own on to __NAME, so that a project can redefine
# one once more.
foreach(belay_name add_custom_target add_library add_subdirectory configure_file file find_package include message
                   project ${belay_target_commands})
  function(_${belay_name})
  endfunction()
endforeach()

# So that a folder which the project leaves out still sees the variables of those around it.
function(belay_adopt_variables belay_folder)
  get_directory_property(belay_names DIRECTORY "${belay_folder}" VARIABLES)
  list(FILTER belay_names EXCLUDE REGEX "^(belay_|ARG[CNV]|CMAKE_CURRENT_|CMAKE_PARENT_)")
  foreach(belay_name IN LISTS belay_names)
    get_directory_property(belay_value DIRECTORY "${belay_folder}" DEFINITION "${belay_name}")
    set("${belay_name}" "${belay_value}" PARENT_SCOPE)
  endforeach()
endfunction()

function(belay_configure)
  if(CMAKE_TOOLCHAIN_FILE)
    get_filename_component(belay_file "${CMAKE_TOOLCHAIN_FILE}" ABSOLUTE BASE_DIR "${belay_top}")
    include("${belay_file}")
  endif()
  foreach(belay_next IN LISTS belay_directories)
    get_property(belay_was_read GLOBAL PROPERTY "belay_read ${belay_next}/CMakeLists.txt")
    if(belay_was_read)
      continue()
    endif()
    foreach(belay_around "${belay_top}" "${belay_root}")
      get_property(belay_was_entered GLOBAL PROPERTY "belay_entered ${belay_around}")
      if(belay_was_entered)
        belay_adopt_variables("${belay_around}")
      endif()
    endforeach()
    file(RELATIVE_PATH belay_below "${belay_top}" "${belay_next}")
    add_subdirectory("${belay_next}" "${belay_top_binaries}/${belay_below}")
    belay_fact(ended "${belay_next}")
  endforeach()
  belay_tell_targets()
  # Generating would fail for lack of a compiler and of CANN's generated sources, and would write where the project says.
  __message(FATAL_ERROR "belay_finished")
endfunction()
