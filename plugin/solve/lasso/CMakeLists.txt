pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)

add_library(hbip_lasso STATIC columns.c descent.c extrapolation.c face.c working_set.c)
target_include_directories(hbip_lasso PUBLIC .. ../include)
target_link_libraries(hbip_lasso PUBLIC hbip_matrix hbip_base PRIVATE PkgConfig::LAPACKE)
