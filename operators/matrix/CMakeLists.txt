# Apart from the other operators, so that programs for images do not load BLAS.
pkg_check_modules(LAPACK REQUIRED IMPORTED_TARGET GLOBAL openblas lapacke)

add_library(hbip_matrix INTERFACE)
target_include_directories(hbip_matrix INTERFACE . include)
target_link_libraries(hbip_matrix INTERFACE hbip_core_double PkgConfig::LAPACK)
