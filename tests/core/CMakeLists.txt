hbip_c_test(real hbip_core)
hbip_c_test(penalty hbip_core_double)
hbip_c_test(objective hbip_operators_double)
hbip_c_test(steering hbip_operators_double)
hbip_c_test(hold_out hbip_core)
hbip_c_test(solver hbip_operators)
hbip_c_test(tuning hbip_operators)
hbip_c_test(newton hbip_operators)
hbip_c_test(groups hbip_core_double)

# The solver's tests again in double precision, in a program that holds the whole of both
# precisions: a name that is missing from double_names.h is defined twice, and fails the link.
add_executable(test_solver_double test_solver.c)
set_target_properties(test_solver_double PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_solver_double PRIVATE hbip_test_support
  -Wl,--whole-archive hbip_operators hbip_operators_double hbip_core hbip_core_double
  -Wl,--no-whole-archive)
add_test(NAME solver_double COMMAND test_solver_double)
