file(GLOB plain_sources CONFIGURE_DEPENDS base/*.c noise/*.c scan/*.c)
file(GLOB real_sources CONFIGURE_DEPENDS model/*.c solve/*.c)

add_library(hbip_base STATIC ${plain_sources})
target_include_directories(hbip_base PUBLIC base noise scan include)
target_link_libraries(hbip_base PUBLIC OpenMP::OpenMP_C m)

# The same sources in single and double precision; see base/real.h.
foreach(core IN ITEMS hbip_core hbip_core_double)
  add_library(${core} STATIC ${real_sources})
  target_include_directories(${core} PUBLIC model solve)
  target_link_libraries(${core} PUBLIC hbip_base)
endforeach()
target_compile_definitions(hbip_core_double PUBLIC HBIP_DOUBLE)
