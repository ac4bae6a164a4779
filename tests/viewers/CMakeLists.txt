# Starting a viewer takes too long to do in both builds.
if(HBIP_SANITIZE)
  return()
endif()

find_package(Java 11 COMPONENTS Development)
find_program(HBIP_XVFB_RUN xvfb-run)

hbip_python_test(fiji)
set_property(TEST fiji APPEND PROPERTY ENVIRONMENT "JAVA=${Java_JAVA_EXECUTABLE}"
             "CLASSPATH=${HBIP_IMAGEJ_JAR}" "IMAGEJ_HOME=${PROJECT_BINARY_DIR}/imagej")

add_test(NAME napari COMMAND xvfb-run --auto-servernum "--server-args=-screen 0 1400x1000x24"
                             ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
                             ${CMAKE_CURRENT_SOURCE_DIR}/test_napari.py)
set_tests_properties(napari PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)

# Two calls of xvfb-run at once can pick the same display.
set_tests_properties(fiji napari PROPERTIES RESOURCE_LOCK xvfb)

# Building hbip should not need a viewer. Without one, CTest lists its test as not run.
if(NOT HBIP_XVFB_RUN)
  set_tests_properties(fiji napari PROPERTIES DISABLED TRUE)
elseif(NOT Java_FOUND OR NOT HBIP_IMAGEJ_JAR)
  set_tests_properties(fiji PROPERTIES DISABLED TRUE)
endif()
