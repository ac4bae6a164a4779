# The filters are headers, and are always installed. This gives hbip::itk to the tests and the
# benchmarks, where there is a C++ compiler and ITK.
include(CheckLanguage)
include(${CMAKE_CURRENT_LIST_DIR}/hbipItk.cmake)

check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  hbip_add_itk_target()
endif()

if(TARGET hbip::itk)
  # Not through the imported target, whose headers would be spared the warnings.
  add_library(hbip_itk INTERFACE)
  target_include_directories(hbip_itk INTERFACE ${CMAKE_CURRENT_LIST_DIR}/include)
  # ITK 5.2's macros leave a semicolon over, which later versions require.
  target_compile_options(hbip_itk INTERFACE -Wno-pedantic)
  target_link_libraries(hbip_itk INTERFACE hbip::itk)
elseif(HBIP_ITK STREQUAL "AUTO")
  message(STATUS "ITK 5 was not found, so its filters will not be tested")
else()
  message(FATAL_ERROR "HBIP_ITK is on, but ITK 5 or a C++ compiler was not found")
endif()
