pkg_check_modules(PNG REQUIRED IMPORTED_TARGET GLOBAL libpng)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS template.html)
file(READ template.html template_digits HEX)
string(REGEX REPLACE "(..)" "0x\\1," template_bytes "${template_digits}")
configure_file(template.c.in template.c @ONLY)

target_sources(hbip_filter PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/template.c)
# The C library's base 64 is in resolv.
target_link_libraries(hbip_filter PRIVATE PkgConfig::PNG resolv)
