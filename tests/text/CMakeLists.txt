hbip_c_test(table hbip_text)
hbip_c_test(number hbip_base)
