add_library(hbip_text STATIC matrix_file.c matrix_market.c table.c)
target_include_directories(hbip_text PUBLIC include ${PROJECT_SOURCE_DIR}/core/include
                                            ${PROJECT_SOURCE_DIR}/operators/matrix/include)
target_link_libraries(hbip_text PRIVATE hbip_sparse)
