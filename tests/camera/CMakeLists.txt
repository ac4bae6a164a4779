hbip_c_test(camera hbip_core)
