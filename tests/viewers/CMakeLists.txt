# Building hbip should not need a viewer. Without one, CTest lists its test as not run.
find_package(Java 11 COMPONENTS Development)
find_program(HBIP_XVFB_RUN xvfb-run)

hbip_python_test(fiji)
set_property(TEST fiji APPEND PROPERTY ENVIRONMENT "JAVA=${Java_JAVA_EXECUTABLE}"
             "CLASSPATH=${HBIP_IMAGEJ_JAR}" "IMAGEJ_HOME=${PROJECT_BINARY_DIR}/imagej")
if(NOT Java_FOUND OR NOT HBIP_IMAGEJ_JAR OR NOT HBIP_XVFB_RUN)
  set_property(TEST fiji PROPERTY DISABLED TRUE)
endif()
