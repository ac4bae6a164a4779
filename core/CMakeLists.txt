file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hbip_core STATIC ${sources})
target_include_directories(hbip_core PUBLIC . include)
target_link_libraries(hbip_core PUBLIC OpenMP::OpenMP_C m)
