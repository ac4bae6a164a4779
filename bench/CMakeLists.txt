# All that page.py runs. It is built only on request: cmake --build build --target hbip-bench
add_custom_target(hbip-bench)
add_dependencies(hbip-bench hbip-filter hbip-solve hbip_python hbip-project hbip-iteration
                 hbip-host-c)

add_executable(hbip-project EXCLUDE_FROM_ALL project.c)
target_link_libraries(hbip-project PRIVATE hbip_operators)

add_executable(hbip-iteration EXCLUDE_FROM_ALL iteration.c)
target_link_libraries(hbip-iteration PRIVATE hbip_operators hbip_fft)

add_executable(hbip-host-c EXCLUDE_FROM_ALL host_c.c)
target_link_libraries(hbip-host-c PRIVATE hbip::hbip)

if(TARGET hbip_itk)
  set(CMAKE_MESSAGE_LOG_LEVEL WARNING)
  find_package(ITK REQUIRED COMPONENTS ITKDeconvolution)
  add_executable(hbip-host-itk EXCLUDE_FROM_ALL host_itk.cxx)
  target_link_libraries(hbip-host-itk PRIVATE hbip_itk ${ITK_LIBRARIES})
  add_dependencies(hbip-bench hbip-host-itk)
endif()
