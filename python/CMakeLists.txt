# The Python package is an ordinary installation in a folder named belay, with the component `python` on top.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_DOMAIN belay NB_SUPPRESS_WARNINGS core.cpp ${PROJECT_SOURCE_DIR}/src/base/data_type.cpp)
target_link_libraries(_core PRIVATE belay_tiler_front belay_tiling belay_options)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} INSTALL_RPATH $ORIGIN/lib)

set(on_top COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core LIBRARY DESTINATION . ${on_top})
install(DIRECTORY belay/ DESTINATION . ${on_top} PATTERN __pycache__ EXCLUDE)
install(FILES belay_launcher.py DESTINATION .. ${on_top})
install(SCRIPT replace_links.cmake ${on_top})

# So that a wheel needs only a compiler. Belay's own libraries look beside themselves first.
foreach(library fmt::fmt hwy::hwy)
  get_target_property(type ${library} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    install(FILES $<TARGET_FILE:${library}> DESTINATION lib RENAME $<TARGET_SONAME_FILE_NAME:${library}> ${on_top})
  endif()
endforeach()
