foreach(source IN ITEMS optics measured estimate)
  hbip_c_test(psf_${source} hbip_psf)
endforeach()
