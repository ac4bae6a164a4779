pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(hbip_test_support STATIC support/support.c)
target_include_directories(hbip_test_support PUBLIC support PRIVATE ${PROJECT_SOURCE_DIR}/core/base)
target_link_libraries(hbip_test_support PUBLIC PkgConfig::CMOCKA m)

# hbip_c_test(NAME LIBRARY...) builds test_NAME.c.
function(hbip_c_test name)
  add_executable(test_${name} test_${name}.c)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(test_${name} PRIVATE hbip_test_support ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# hbip_python_test(NAME) runs test_NAME.py with the built programs first on PATH.
function(hbip_python_test name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider
                                ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "PATH=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}:$ENV{PATH};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endfunction()

foreach(suite IN ITEMS core regression lasso camera operators psf filter text tiff fuzz cli fit restore tiles tomography python viewers bench)
  add_subdirectory(${suite})
endforeach()
add_subdirectory(install)
add_subdirectory(itk)
