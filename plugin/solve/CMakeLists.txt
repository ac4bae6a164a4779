add_subdirectory(lasso)

add_library(hbip_solve STATIC checks.c regression.c graph/chain.c graph/cuts.c graph/graph.c)
target_include_directories(hbip_solve PUBLIC include)
target_link_libraries(hbip_solve PUBLIC hbip_matrix PRIVATE hbip_lasso)
