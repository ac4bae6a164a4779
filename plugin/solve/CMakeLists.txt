add_subdirectory(lasso)

add_library(hbip_solve INTERFACE)
target_include_directories(hbip_solve INTERFACE include)
target_link_libraries(hbip_solve INTERFACE hbip_matrix)
