set(names python_images python_solve python_running python_dask python_package python_itk)
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/support
                PATH=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}:$ENV{PATH})
if(HBIP_SANITIZE)
  # The runtime must come first in a program that was not built with it. Python itself leaks.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment LD_PRELOAD=${runtime}:libstdc++.so.6 LSAN_OPTIONS=detect_leaks=0)
  set(names python_images python_solve python_running)
endif()

foreach(name IN LISTS names)
  hbip_python_test(${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()

add_custom_target(python-stub
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${Python3_EXECUTABLE} -B -P
          write_stub.py hbip/__init__.pyi
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/plugin/python COMMENT "Writing hbip/__init__.pyi" VERBATIM)
add_dependencies(python-stub hbip_python)
add_dependencies(options-page python-stub)
