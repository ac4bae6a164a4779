# Building matrices needs no BLAS, so the readers of files can link this.
add_library(hbip_sparse STATIC differences.c triplets.c)
target_include_directories(hbip_sparse PUBLIC . ../matrix/include)
target_link_libraries(hbip_sparse PUBLIC hbip_base)
