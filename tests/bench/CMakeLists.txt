hbip_python_test(bench)
