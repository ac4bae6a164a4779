file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hbip_psf STATIC ${sources})
target_include_directories(hbip_psf PUBLIC .)
target_link_libraries(hbip_psf PUBLIC hbip_core PRIVATE hbip_fft)
