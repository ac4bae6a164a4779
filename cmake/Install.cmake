# The libraries' part of `cmake --install`, and the Debian package: cpack --config build/CPackConfig.cmake
include(CMakePackageConfigHelpers)

install(TARGETS hbip hbip-matrix EXPORT hbip)
install(FILES ${HBIP_PUBLIC_HEADERS} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hbip)
install(DIRECTORY plugin/itk/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
set_target_properties(hbip-matrix PROPERTIES INSTALL_RPATH $ORIGIN)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hbip)
install(EXPORT hbip NAMESPACE hbip:: FILE hbipTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(hbipConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/hbipConfig.cmake plugin/itk/hbipItk.cmake
              ${PROJECT_BINARY_DIR}/hbipConfigVersion.cmake DESTINATION ${package_folder})

# Relative paths let an installed tree move.
file(RELATIVE_PATH HBIP_LIB_TO_INCLUDE ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(library IN ITEMS hbip hbip-matrix)
  configure_file(cmake/${library}.pc.in ${library}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${library}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

foreach(program IN ITEMS hbip-filter hbip-solve)
  add_custom_command(OUTPUT ${program}.1 COMMAND hbip-reference ${program} > ${program}.1
                     DEPENDS hbip-reference VERBATIM)
  install(FILES ${PROJECT_BINARY_DIR}/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endforeach()
add_custom_target(man-pages ALL DEPENDS hbip-filter.1 hbip-solve.1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hbip project" CACHE STRING "The maintainer of the Debian package")
set(CPACK_PACKAGE_DESCRIPTION
    "Deconvolution, denoising, inpainting and tomography: programs, a C library and ITK filters.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libinsighttoolkit5-dev)
include(CPack)
