# Makes ASC a language that project() and enable_language() can name, compiled by `belay c++`.
get_filename_component(belay_directory "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${belay_directory}/../../belay/paths.cmake")
include("${belay_directory}/../../belay/target_commands.cmake")
include("${belay_directory}/../../belay/npu_op.cmake")
list(APPEND CMAKE_MODULE_PATH "${belay_directory}")
