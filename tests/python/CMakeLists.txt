# These tests import the package as a wheel holds it, from a copy that is installed anew for each build.
find_package(Python REQUIRED COMPONENTS Interpreter)
set(site ${PROJECT_BINARY_DIR}/site)
set(install ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${site}/belay)
add_custom_target(python_site ALL COMMAND ${CMAKE_COMMAND} -E rm -rf ${site} COMMAND ${install} > site.log
                  COMMAND ${install} --component python >> site.log DEPENDS belay belay_tiling _core)

# One test for each file, so that ctest spreads them over the processors.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(python.${name} PROPERTIES TIMEOUT 300 COST 10
                       ENVIRONMENT "PYTHONPATH=${site};BELAY_CACHE_DIR=${PROJECT_BINARY_DIR}/python-cache")
endforeach()
