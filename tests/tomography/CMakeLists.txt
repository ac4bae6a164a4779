foreach(name IN ITEMS scan_inputs scan_geometry scan_quality)
  hbip_python_test(${name})
endforeach()
