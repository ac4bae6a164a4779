hbip_python_test(matrix_files)
hbip_python_test(penalties)
hbip_python_test(strength)
hbip_python_test(theory)
