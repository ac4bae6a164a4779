# The shared libraries. The programs link the layers statically, and need neither.

file(GLOB_RECURSE HBIP_PUBLIC_HEADERS CONFIGURE_DEPENDS core/*.h operators/*.h plugin/*.h)
list(FILTER HBIP_PUBLIC_HEADERS INCLUDE REGEX "/include/hbip/[^/]+$")
list(TRANSFORM HBIP_PUBLIC_HEADERS REPLACE "/hbip/[^/]+$" "" OUTPUT_VARIABLE public_folders)
list(REMOVE_DUPLICATES public_folders)

# hbip_shared_library(TARGET NAME LAYER...) gives hbip::NAME, which exports what those layers mark
# HBIP_API. Whatever else they need is linked in and hidden.
function(hbip_shared_library target name)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${target} SHARED ${objects})
  add_library(hbip::${name} ALIAS ${target})
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed
                                        LINKER:-Bsymbolic-functions)
  # Before 1.0, each minor version may change the ABI.
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endfunction()

hbip_shared_library(hbip hbip hbip_base hbip_filter hbip_sparse hbip_text hbip_tiff)
target_include_directories(hbip INTERFACE "$<BUILD_INTERFACE:${public_folders}>"
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# Apart, so that programs for images do not load BLAS.
hbip_shared_library(hbip-matrix matrix hbip_fit hbip_solve hbip_matrix)
target_link_libraries(hbip-matrix PUBLIC hbip)
