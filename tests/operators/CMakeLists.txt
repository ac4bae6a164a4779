hbip_c_test(conformance hbip_operators)
hbip_c_test(convolution hbip_operators)
hbip_c_test(frames hbip_operators_double)
hbip_c_test(radon hbip_operators)
