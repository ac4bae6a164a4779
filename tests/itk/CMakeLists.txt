if(NOT TARGET hbip_itk)
  return()
endif()

# One translation unit, not optimised: ITK's templates take long to compile.
add_executable(test_itk test_itk.cxx)
set_target_properties(test_itk PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(test_itk PRIVATE -O0)
target_link_libraries(test_itk PRIVATE hbip_itk PkgConfig::CMOCKA)
add_test(NAME itk COMMAND test_itk)

# The package test builds this as a user would. This is for the linters' list of commands.
add_library(hbip_itk_example OBJECT EXCLUDE_FROM_ALL ../../examples/itk/deconvolve.cxx)
target_link_libraries(hbip_itk_example PRIVATE hbip_itk)
