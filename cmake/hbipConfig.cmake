# find_package(hbip) gives these targets. Name the last in COMPONENTS to require it.
#
#   hbip::hbip     filters and files
#   hbip::matrix   that, and matrix problems
#   hbip::itk      the ITK filters, if the project enables C and CXX and ITK is found
include(${CMAKE_CURRENT_LIST_DIR}/hbipTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hbipItk.cmake)
hbip_add_itk_target()

foreach(hbip_component IN LISTS hbip_FIND_COMPONENTS)
  if(TARGET hbip::${hbip_component})
    set(hbip_${hbip_component}_FOUND TRUE)
  elseif(hbip_FIND_REQUIRED_${hbip_component})
    set(hbip_FOUND FALSE)
    set(hbip_NOT_FOUND_MESSAGE
        "There is no hbip::${hbip_component}. hbip::itk needs ITK 5, and the languages C and CXX.")
  endif()
endforeach()
