pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3f)
find_package(Threads REQUIRED)

add_library(hbip_fft STATIC fft.c)
target_include_directories(hbip_fft PUBLIC .)
target_link_libraries(hbip_fft PUBLIC PkgConfig::FFTW PRIVATE Threads::Threads)
