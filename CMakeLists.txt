cmake_minimum_required(VERSION 3.20)
project(hbip VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Image restoration with hierarchical Bayesian sparsity priors")

option(HBIP_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HBIP_WERROR "Treat compiler warnings as errors" OFF)
set(HBIP_ITK AUTO CACHE STRING "Build the tests of the ITK filters: ON, OFF or AUTO")
option(HBIP_FUZZ "Build the fuzz targets with libFuzzer, which needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(CTest)
include(cmake/Compiler.cmake)

find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)

# Each layer sees only the headers of the layers that it links.
add_subdirectory(core)
add_subdirectory(operators)
add_subdirectory(plugin/filter)
add_subdirectory(plugin/solve)
add_subdirectory(plugin/fit)
add_subdirectory(plugin/text)
add_subdirectory(plugin/tiff)
add_subdirectory(plugin/cli)
add_subdirectory(plugin/fiji)
add_subdirectory(plugin/python)
include(cmake/Libraries.cmake)
if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
if(HBIP_ITK AND BUILD_TESTING)
  include(plugin/itk/Build.cmake)
endif()
add_subdirectory(bench)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
