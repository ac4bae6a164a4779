hbip_c_test(working_set hbip_lasso)
