foreach(name IN ITEMS restore_quality restore_options restore_inputs restore_optics restore_bad_pixels restore_solvers
                      restore_steering tuning_page)
  hbip_python_test(${name})
endforeach()
