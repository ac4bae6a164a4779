add_subdirectory(fft)
add_subdirectory(psf)
