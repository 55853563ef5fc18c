# The commands of a kernel-launch project in its npu and sim modes. SOC_VERSION names the SoC.
get_filename_component(belay_directory "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${belay_directory}/../../../../paths.cmake")
include("${belay_directory}/../../../../target_commands.cmake")
include(GNUInstallDirs)

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE IMPORTED GLOBAL)
  target_link_libraries(host_intf_pub INTERFACE "${BELAY_PREFIX}/lib/libbelay.so")
  target_compile_definitions(host_intf_pub INTERFACE "BELAY_SOC=\"${SOC_VERSION}\"")
endif()

function(ascendc_library target)
  cmake_parse_arguments(PARSE_ARGV 1 library "STATIC;SHARED" "" "")
  set(kind STATIC)
  if(library_SHARED)
    set(kind SHARED)
  endif()
  add_library(${target} ${kind} ${library_UNPARSED_ARGUMENTS})
  # CANN builds kernels in a project of their own, which add_compile_options does not reach. -ftrapv would change them.
  get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  list(FILTER options INCLUDE REGEX "^-(D|I|g|std=|fsanitize)")
  set_property(TARGET ${target} PROPERTY COMPILE_OPTIONS ${options})
  set(headers "${CMAKE_BINARY_DIR}/include/${target}")
  file(MAKE_DIRECTORY "${headers}")
  belay_compile_kernels(${target} --soc "${SOC_VERSION}" --launch-headers "${headers}")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${target} PRIVATE cxx_std_17)
  target_include_directories(${target} INTERFACE "${headers}")
  target_link_libraries(${target} PUBLIC "${BELAY_PREFIX}/lib/libbelay.so")

  # Compiling the kernels writes the aclrtlaunch_ headers. Ninja would compile their readers at the same time, unless
  # those have a source that is made from the library.
  set(stamp "${headers}/written.h")
  add_custom_command(OUTPUT "${stamp}" COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}" DEPENDS ${target} VERBATIM)
  if(CMAKE_GENERATOR MATCHES Ninja)
    target_sources(${target} INTERFACE "${stamp}")
  endif()

  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(DIRECTORY "${headers}" DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

function(ascendc_fatbin_library)
  message(FATAL_ERROR "Belay does not support ascendc_fatbin_library; use ascendc_library")
endfunction()
