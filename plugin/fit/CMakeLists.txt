file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hbip_fit STATIC ${sources})
# A fit keeps its options and its report in a filter.
target_include_directories(hbip_fit PUBLIC include PRIVATE ../filter)
target_link_libraries(hbip_fit PUBLIC hbip_filter hbip_solve
                               PRIVATE hbip_sparse hbip_operators_double PkgConfig::JANSSON)
