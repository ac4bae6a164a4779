foreach(name IN ITEMS regression regression_graphs regression_structure regression_refusals)
  hbip_c_test(${name} hbip_solve)
endforeach()
