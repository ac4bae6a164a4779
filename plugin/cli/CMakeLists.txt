add_library(hbip_cli STATIC arguments.c batch.c console.c help.c interrupt.c program.c results.c
                            settings_file.c stack_run.c tuning_page.c)
target_include_directories(hbip_cli PUBLIC .)
target_link_libraries(hbip_cli PUBLIC hbip_filter hbip_text hbip_tiff)

add_executable(hbip-filter main.c)
target_link_libraries(hbip-filter PRIVATE hbip_cli)
install(TARGETS hbip-filter)

add_executable(hbip-solve solve/inputs.c solve/main.c solve/outputs.c solve/solve_program.c)
target_link_libraries(hbip-solve PRIVATE hbip_cli hbip_fit PkgConfig::LAPACK)
install(TARGETS hbip-solve)

add_executable(hbip-reference reference.c solve/solve_program.c)
target_link_libraries(hbip-reference PRIVATE hbip_cli hbip_fit)
add_custom_target(options-page COMMAND hbip-reference > ${PROJECT_SOURCE_DIR}/docs/options.md
                  COMMENT "Writing docs/options.md" VERBATIM)
