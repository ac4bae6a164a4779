add_subdirectory(lasso)

file(GLOB sources CONFIGURE_DEPENDS *.c graph/*.c)
add_library(hbip_solve STATIC ${sources})
target_include_directories(hbip_solve PUBLIC include)
target_link_libraries(hbip_solve PUBLIC hbip_matrix PRIVATE hbip_lasso)
