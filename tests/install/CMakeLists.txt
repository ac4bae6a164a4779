# These see only what a user sees: the shared libraries and the public headers.
find_package(Threads REQUIRED)
hbip_c_test(custom_operator hbip::hbip)
hbip_c_test(pipeline hbip::matrix Threads::Threads)

# A sanitized library cannot be loaded by ordinary programs.
if(NOT HBIP_SANITIZE)
  hbip_python_test(package)
  set_property(TEST package APPEND PROPERTY ENVIRONMENT
               "HBIP_BUILD=${PROJECT_BINARY_DIR}" "HBIP_HAS_ITK=$<TARGET_EXISTS:hbip_itk>")
endif()

# The package test builds these as a user would. This is for the linters' list of commands.
add_library(hbip_examples OBJECT EXCLUDE_FROM_ALL ../../examples/c/pipeline.c ../../examples/c/upsample.c)
target_link_libraries(hbip_examples PRIVATE hbip::hbip)
