# hbip-filter with the probe in the place of copy: the linker takes this definition first.
add_executable(hbip-probe ${PROJECT_SOURCE_DIR}/plugin/cli/main.c ../filter/probe.c)
target_compile_definitions(hbip-probe PRIVATE probe_kind=hbip_copy_kind)
target_include_directories(hbip-probe PRIVATE ${PROJECT_SOURCE_DIR}/plugin/filter)
target_link_libraries(hbip-probe PRIVATE hbip_cli hbip_core)

hbip_python_test(command_line)
hbip_python_test(safety)
hbip_python_test(terminal)
