add_library(hbip_core STATIC memory.c status.c)
target_include_directories(hbip_core PUBLIC . include)
target_link_libraries(hbip_core PUBLIC OpenMP::OpenMP_C m)
