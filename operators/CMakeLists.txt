add_subdirectory(fft)
add_subdirectory(matrix)
add_subdirectory(psf)
add_subdirectory(sparse)

# These are written against `real`, and come in both precisions.
set(real_sources frames/filter_bank.c frames/frames.c mask/mask.c)

add_library(hbip_operators STATIC ${real_sources} convolution/axis_fft.c convolution/convolution.c
                                  convolution/row_fft.c convolution/spectrum.c convolution/transfer.c)
target_include_directories(hbip_operators PUBLIC convolution frames mask)
target_link_libraries(hbip_operators PUBLIC hbip_core hbip_psf PRIVATE hbip_fft)

add_library(hbip_operators_double STATIC ${real_sources})
target_include_directories(hbip_operators_double PUBLIC frames mask)
target_link_libraries(hbip_operators_double PUBLIC hbip_core_double)

target_sources(hbip_operators PRIVATE radon/back_projection.c radon/coverage.c radon/divergent_beam.c
                                      radon/parallel_beam.c radon/projector.c radon/radon.c
                                      radon/ramp.c radon/shear.c radon/transpose.c)
target_include_directories(hbip_operators PUBLIC radon)

# The fan's and the cone's kernels take their vector width from the instruction set.
function(add_shadow_kernels name)
  add_library(hbip_shadow_${name} OBJECT radon/shadow.c)
  target_compile_definitions(hbip_shadow_${name} PRIVATE HBIP_SHADOW_KERNELS=hbip_shadow_${name})
  target_compile_options(hbip_shadow_${name} PRIVATE ${ARGN})
  target_link_libraries(hbip_shadow_${name} PRIVATE hbip_core)
  target_sources(hbip_operators PRIVATE $<TARGET_OBJECTS:hbip_shadow_${name}>)
endfunction()
add_shadow_kernels(baseline)
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" HBIP_X86_64)
if(HBIP_X86_64)
  add_shadow_kernels(avx2 -mavx2 -mfma)
  add_shadow_kernels(avx512 -mavx512f -mfma)
endif()

target_sources(hbip_operators PRIVATE stack/stack.c)
target_include_directories(hbip_operators PUBLIC stack)
