cmake_minimum_required(VERSION 3.20)
project(hbip_itk_example C CXX)

find_package(ITK REQUIRED COMPONENTS ITKIOMeta ITKIOTIFF)
include(${ITK_USE_FILE})
find_package(hbip REQUIRED COMPONENTS itk)

add_executable(deconvolve deconvolve.cxx)
target_link_libraries(deconvolve PRIVATE hbip::itk ${ITK_LIBRARIES})
