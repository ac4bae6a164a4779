foreach(name IN ITEMS tiff_pixels tiff_axes tiff_folders tiff_refusals tiff_output tiff_metadata
                      tiff_faults)
  hbip_python_test(${name})
endforeach()

# The sanitizer's own address space is far past any limit that would fail an allocation.
set_property(TEST tiff_faults APPEND PROPERTY ENVIRONMENT "SANITIZED=$<BOOL:${HBIP_SANITIZE}>")

pkg_check_modules(LIBTIFF REQUIRED IMPORTED_TARGET libtiff-4)
hbip_c_test(tiff_boxes hbip_tiff PkgConfig::LIBTIFF)

hbip_c_test(tiff_locale hbip_tiff)
set_tests_properties(tiff_locale PROPERTIES FIXTURES_REQUIRED comma_locale
                                            ENVIRONMENT LOCPATH=${PROJECT_BINARY_DIR}/tests/filter)

# Building hbip should not need Java. Without it, CTest lists this test as not run.
find_package(Java 11 COMPONENTS Development)
find_file(HBIP_IMAGEJ_JAR ij.jar PATHS /usr/share/java)
hbip_python_test(tiff_imagej)
set_property(TEST tiff_imagej APPEND PROPERTY ENVIRONMENT
             "JAVA=${Java_JAVA_EXECUTABLE}" "CLASSPATH=${HBIP_IMAGEJ_JAR}")
if(NOT Java_FOUND OR NOT HBIP_IMAGEJ_JAR)
  set_property(TEST tiff_imagej PROPERTY DISABLED TRUE)
endif()
