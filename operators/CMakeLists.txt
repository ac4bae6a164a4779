add_subdirectory(psf)
