add_library(hbip_filter_fixture STATIC fixture.c probe.c)
target_include_directories(hbip_filter_fixture PUBLIC ${PROJECT_SOURCE_DIR}/plugin/filter)
target_link_libraries(hbip_filter_fixture PUBLIC hbip_filter hbip_core hbip_test_support)

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
hbip_c_test(options hbip_filter_fixture)
hbip_c_test(lists_and_sizes hbip_filter_fixture)
hbip_c_test(run hbip_filter_fixture PkgConfig::JANSSON)
hbip_c_test(findings hbip_filter_fixture)
hbip_c_test(resources hbip_filter_fixture)

# A locale with decimal commas.
add_test(NAME comma_locale COMMAND localedef -i de_DE -f ISO-8859-1 ./de_DE)
set_tests_properties(comma_locale PROPERTIES FIXTURES_SETUP comma_locale)
set_tests_properties(options PROPERTIES FIXTURES_REQUIRED comma_locale
                                        ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

set(cgroup ${CMAKE_CURRENT_BINARY_DIR}/cgroup)
file(WRITE ${cgroup}/in-v2 "0::/batch/job/step\n")
file(WRITE ${cgroup}/v2/batch/cpu.max "250000 100000\n")
file(WRITE ${cgroup}/v2/batch/job/cpu.max "400000 100000\n")
file(WRITE ${cgroup}/v2/batch/job/step/cpu.max "max 100000\n")
file(WRITE ${cgroup}/in-v1 "5:memory:/docker/1\n4:cpu,cpuacct:/docker/1\n")
file(WRITE ${cgroup}/v1/cpu,cpuacct/cpu.cfs_quota_us "50000\n")
file(WRITE ${cgroup}/v1/cpu,cpuacct/cpu.cfs_period_us "100000\n")
file(WRITE ${cgroup}/v1/cpu,cpuacct/docker/cpu.cfs_quota_us "-1\n")
file(WRITE ${cgroup}/v1/cpu,cpuacct/docker/cpu.cfs_period_us "100000\n")
