# The package calls one library through ctypes, so a build needs no Python and fits every version.
add_library(hbip_python MODULE bridge.c $<TARGET_OBJECTS:hbip_filter> $<TARGET_OBJECTS:hbip_fit>)
target_link_libraries(hbip_python PRIVATE hbip_fit hbip_operators_double PkgConfig::LAPACK)
target_link_options(hbip_python PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)

# With build/python on PYTHONPATH, the package runs from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/hbip)
set_target_properties(hbip_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS hbip/*.py hbip/*.pyi hbip/py.typed hbip/napari)
foreach(module IN LISTS modules)
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS hbip_python DESTINATION hbip COMPONENT python)
  install(PROGRAMS $<TARGET_FILE:hbip-filter> $<TARGET_FILE:hbip-solve>
          DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
