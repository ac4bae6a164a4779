hbip_c_test(tile_api hbip_filter)

foreach(name IN ITEMS settings released_files many_files tiles slabs)
  hbip_python_test(${name})
endforeach()

# The sanitizer's shadow memory would count against the bound.
set_property(TEST tiles slabs APPEND PROPERTY ENVIRONMENT "SANITIZED=$<BOOL:${HBIP_SANITIZE}>")
