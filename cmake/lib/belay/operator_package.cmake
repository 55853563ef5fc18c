# Builds an operator project into a package, in place of CANN's tools. Its aclnn functions run the project from its
# sources, so the libraries of the project's own build are never made.

# Gives the targets `binary` and `package`, and for a `type` other than RUN an installation that find_package finds.
function(belay_add_package vendor type package_folder)
  set(home "${CMAKE_CURRENT_BINARY_DIR}/belay_package")
  set(op_api "${home}/opp/vendors/${vendor}/op_api")
  set(generate "${BELAY_PREFIX}/bin/belay" aclnn "${CMAKE_CURRENT_SOURCE_DIR}" -o "${home}" --vendor "${vendor}")
  if(ASCEND_COMPUTE_UNIT)
    string(REPLACE ";" "," families "${ASCEND_COMPUTE_UNIT}")
  endif()
  add_custom_target(binary ALL COMMAND ${generate} --build-for "${families}" VERBATIM)

  if(NOT type STREQUAL "RUN")
    set(config "${CMAKE_CURRENT_BINARY_DIR}/${vendor}-config.cmake")
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/package-config.cmake.in" "${config}" @ONLY)
    install(DIRECTORY "${op_api}/include" "${op_api}/lib" DESTINATION . PATTERN aclnnop EXCLUDE)
    install(FILES "${config}" DESTINATION "lib/cmake/${vendor}")
    add_custom_target(package DEPENDS binary)
    return()
  endif()

  cmake_host_system_information(RESULT system QUERY DISTRIB_ID)
  # The path is the user's text, and goes between single quotes.
  string(REPLACE "'" "'\\''" quoted_op_api "${op_api}")
  set(installer "${CMAKE_CURRENT_BINARY_DIR}/belay_installer.sh")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/installer.sh.in" "${installer}" @ONLY)
  add_custom_target(
    package
    COMMAND "${CMAKE_COMMAND}" -E copy "${installer}" "${package_folder}/custom_opp_${system}_${CMAKE_SYSTEM_PROCESSOR}.run"
    DEPENDS binary VERBATIM)
  install(DIRECTORY "${op_api}" DESTINATION "${package_folder}/packages/vendors/${vendor}")
endfunction()
