# Apart from the other operators, so that programs for images do not load BLAS.
pkg_check_modules(LAPACK REQUIRED IMPORTED_TARGET GLOBAL openblas lapacke)
find_library(CHOLMOD_LIBRARY cholmod REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hbip_matrix STATIC ${sources})
target_include_directories(hbip_matrix PUBLIC . include)
target_link_libraries(hbip_matrix PUBLIC hbip_core_double PkgConfig::LAPACK
                                  PRIVATE ${CHOLMOD_LIBRARY})
