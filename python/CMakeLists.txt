# The Python package is an ordinary installation in a folder named belay, with the component `python` on top.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

# On the stable ABI, so that one wheel serves every Python from 3.10 on.
add_library(_core MODULE core.cpp ${PROJECT_SOURCE_DIR}/src/base/data_type.cpp ${PROJECT_SOURCE_DIR}/src/base/narrow_float.cpp)
set_target_properties(_core PROPERTIES PREFIX "" SUFFIX .abi3.so CXX_VISIBILITY_PRESET hidden)
target_compile_definitions(_core PRIVATE Py_LIMITED_API=0x030A0000)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
target_link_libraries(_core PRIVATE Python::Module belay_tiler_front belay_tiling belay_options)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} INSTALL_RPATH $ORIGIN/lib)
# With RUNPATH in place of RPATH, the loader would pass over conda's libstdc++, which conda's PyTorch needs later.
target_link_options(_core PRIVATE LINKER:--disable-new-dtags)

set(on_top COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core LIBRARY DESTINATION . ${on_top})
install(DIRECTORY belay/ DESTINATION . ${on_top} PATTERN __pycache__ EXCLUDE)
install(FILES belay_launcher.py DESTINATION .. ${on_top})
install(SCRIPT replace_links.cmake ${on_top})

# So that a wheel needs only a compiler. Belay's own libraries look beside themselves first.
option(BELAY_BUNDLE_LIBRARIES "Copy the libraries that Belay needs into the package; auditwheel does that by itself" ON)
if(NOT BELAY_BUNDLE_LIBRARIES)
  return()
endif()
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES $<TARGET_FILE:belay> RESOLVED_DEPENDENCIES_VAR libraries
       PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|pthread|rt|stdc[+][+]|[a-z]+san)[.]so")
  list(FILTER libraries EXCLUDE REGEX "/libbelay[^/]*$")
  foreach(library IN LISTS libraries)
    get_filename_component(name "${library}" NAME)
    get_filename_component(file "${library}" REALPATH)
    file(INSTALL "${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib" RENAME "${name}")
  endforeach()]] ${on_top})
