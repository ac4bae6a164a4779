pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(hbip_filter STATIC ${sources})
target_include_directories(hbip_filter PUBLIC include ${PROJECT_SOURCE_DIR}/core/include PRIVATE .)
target_compile_definitions(hbip_filter PRIVATE HBIP_VERSION="${PROJECT_VERSION}")
target_link_libraries(hbip_filter PRIVATE hbip_operators PkgConfig::JANSSON)

add_subdirectory(page)
