foreach(name IN ITEMS restore_quality restore_options restore_inputs)
  hbip_python_test(${name})
endforeach()
