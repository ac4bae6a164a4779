# With HBIP_FUZZ each target is a libFuzzer program. Without, it replays the files that it is given.
# Either way CTest runs it on its seeds.
pkg_check_modules(LIBTIFF REQUIRED IMPORTED_TARGET libtiff-4)
add_library(hbip_fuzz_support STATIC support.c images.c)
target_compile_definitions(hbip_fuzz_support PRIVATE _GNU_SOURCE)
target_link_libraries(hbip_fuzz_support PUBLIC hbip_tiff hbip_text PkgConfig::LIBTIFF)

foreach(name IN ITEMS description ome tiff table matrix option settings)
  add_executable(fuzz_${name} fuzz_${name}.c $<$<NOT:$<BOOL:${HBIP_FUZZ}>>:replay.c>)
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(fuzz_${name} PRIVATE hbip_fuzz_support)
  target_link_options(fuzz_${name} PRIVATE $<$<BOOL:${HBIP_FUZZ}>:-fsanitize=fuzzer>)
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${seeds})
endforeach()
