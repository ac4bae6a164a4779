foreach(name IN ITEMS regression regression_structure regression_refusals)
  hbip_c_test(${name} hbip_solve)
endforeach()
