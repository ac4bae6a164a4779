add_executable(hbip-imagej runner.c)
target_link_libraries(hbip-imagej PRIVATE util)
install(TARGETS hbip-imagej)

add_executable(hbip-macros macros.c)
target_link_libraries(hbip-macros PRIVATE hbip_filter)

# One macro for each operation. The folder is what goes into ImageJ's plugins.
set(macros ${PROJECT_BINARY_DIR}/imagej/plugins/hbip)
add_custom_command(OUTPUT macros.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${macros}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${macros}
  COMMAND hbip-macros ${CMAKE_CURRENT_SOURCE_DIR}/command.ijm ${macros}
  COMMAND ${CMAKE_COMMAND} -E touch macros.stamp
  DEPENDS hbip-macros command.ijm
  COMMENT "Writing the ImageJ macros" VERBATIM)
add_custom_target(imagej-macros ALL DEPENDS macros.stamp)
install(DIRECTORY ${macros} DESTINATION ${CMAKE_INSTALL_DATADIR}/hbip/imagej)
