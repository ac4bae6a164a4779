pkg_check_modules(TIFF_READERS REQUIRED IMPORTED_TARGET libtiff-4>=4.5 libxml-2.0 jansson)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hbip_tiff STATIC ${sources})
target_include_directories(hbip_tiff PUBLIC include)
target_compile_definitions(hbip_tiff PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_link_libraries(hbip_tiff PUBLIC hbip_filter PRIVATE hbip_core PkgConfig::TIFF_READERS)
