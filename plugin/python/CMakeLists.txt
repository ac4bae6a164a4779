# The package calls its libraries through ctypes, so a build needs no Python and fits every version.
add_library(hbip_python MODULE bridge.c $<TARGET_OBJECTS:hbip_filter>)
target_include_directories(hbip_python PRIVATE $<TARGET_PROPERTY:hbip_fit,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(hbip_python PRIVATE hbip_filter)

# Apart, since loading OpenBLAS starts threads that spin for longer than a small image takes.
add_library(hbip_python_matrix MODULE products.c $<TARGET_OBJECTS:hbip_fit>)
target_link_libraries(hbip_python_matrix PRIVATE hbip_fit hbip_operators_double PkgConfig::LAPACK)
add_dependencies(hbip_python hbip_python_matrix)

# With build/python on PYTHONPATH, the package runs from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/hbip)
foreach(library IN ITEMS hbip_python hbip_python_matrix)
  target_link_options(${library} PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
endforeach()
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS hbip/*.py hbip/*.pyi hbip/py.typed hbip/napari)
foreach(module IN LISTS modules)
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS hbip_python hbip_python_matrix DESTINATION hbip COMPONENT python)
  install(PROGRAMS $<TARGET_FILE:hbip-filter> $<TARGET_FILE:hbip-solve>
          DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
