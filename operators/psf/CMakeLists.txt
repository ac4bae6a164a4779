add_library(hbip_psf STATIC background.c estimate.c fit.c measured.c optics.c psf.c spectrum.c)
target_include_directories(hbip_psf PUBLIC .)
target_link_libraries(hbip_psf PUBLIC hbip_core PRIVATE hbip_fft)
