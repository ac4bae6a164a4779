cmake_minimum_required(VERSION 3.20)
project(hbip_c_examples C)

find_package(hbip REQUIRED)

foreach(example IN ITEMS pipeline upsample)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE hbip::hbip)
endforeach()
