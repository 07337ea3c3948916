# Builds and installs the C++ library. The R and Python packages build from their own directories.
cmake_minimum_required(VERSION 3.24)
file(STRINGS core/include/adsegment/common/version.hpp version_line REGEX kVersion)
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(adsegment VERSION ${version} LANGUAGES CXX)

option(ADSEGMENT_BUILD_TESTS "Build the core's tests, which need GoogleTest" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)

add_subdirectory(core)
if(ADSEGMENT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(bindings/common)
  add_subdirectory(tests/host_backend)
  add_subdirectory(tests/core)
  if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
    add_subdirectory(tests/fuzz)
  endif()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/adsegment)
install(TARGETS adsegment EXPORT adsegment-targets FILE_SET HEADERS)
install(EXPORT adsegment-targets NAMESPACE adsegment:: DESTINATION ${package_directory})
configure_file(core/adsegment-config.cmake.in adsegment-config.cmake @ONLY)
write_basic_package_version_file(adsegment-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/adsegment-config.cmake
              ${PROJECT_BINARY_DIR}/adsegment-config-version.cmake DESTINATION ${package_directory})
