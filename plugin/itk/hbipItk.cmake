# Defines hbip::itk, if it can. The filters are templates, so they use the ITK of the project that
# includes them. As a function, this leaves that project's own ITK_LIBRARIES alone.
function(hbip_add_itk_target)
  if(TARGET hbip::itk OR NOT CMAKE_C_COMPILER_LOADED OR NOT CMAKE_CXX_COMPILER_LOADED)
    return()
  endif()
  set(CMAKE_MESSAGE_LOG_LEVEL WARNING) # Even QUIET leaves pages on tools that Debian omits.
  find_package(ITK 5 QUIET COMPONENTS ITKCommon ITKConvolution)
  if(NOT ITK_FOUND)
    return()
  endif()
  add_library(hbip::itk INTERFACE IMPORTED)
  target_compile_features(hbip::itk INTERFACE cxx_std_14)
  target_include_directories(hbip::itk INTERFACE ${ITK_INCLUDE_DIRS})
  target_link_libraries(hbip::itk INTERFACE hbip::hbip ${ITK_LIBRARIES})
endfunction()
