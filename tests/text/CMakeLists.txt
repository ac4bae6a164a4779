hbip_c_test(table hbip_text)
