option(ADSEGMENT_UNITY_BUILD "Compile each directory as one translation unit" OFF)

# The second suffix is where the cmeel-eigen package installs Eigen in a Python environment.
find_path(ADSEGMENT_EIGEN unsupported/Eigen/SpecialFunctions
          PATH_SUFFIXES eigen3 cmeel.prefix/include/eigen3 REQUIRED)
find_package(OpenMP COMPONENTS CXX)
find_package(Threads REQUIRED)

# In a unity build, compiles the sources of `target` as one translation unit per directory.
function(adsegment_group_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ADSEGMENT_UNITY_BUILD}
                                             UNITY_BUILD_MODE GROUP CXX_SCAN_FOR_MODULES OFF)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH parent)
    cmake_path(GET parent FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Adds the static library `target`, built from all sources under `directory`.
function(adsegment_add_library target directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${directory}/*.cpp)
  add_library(${target} STATIC ${sources})
  target_compile_features(${target} PUBLIC cxx_std_20)
  # Fusing a * b + c changes its last bit. With fusing off, every build and SIMD level agrees.
  target_compile_options(${target} PUBLIC $<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                             CXX_VISIBILITY_PRESET hidden)
  adsegment_group_sources(${target} ${sources})
endfunction()

adsegment_add_library(adsegment src)
add_library(adsegment::adsegment ALIAS adsegment)
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS include/*.hpp)
target_sources(adsegment PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${public_headers})
target_include_directories(adsegment PRIVATE src)
target_include_directories(adsegment SYSTEM PRIVATE ${ADSEGMENT_EIGEN})
target_link_libraries(adsegment PRIVATE Threads::Threads)
set(ADSEGMENT_USES_OPENMP OFF PARENT_SCOPE)
if(OpenMP_CXX_FOUND)
  target_link_libraries(adsegment PRIVATE OpenMP::OpenMP_CXX)
  set(ADSEGMENT_USES_OPENMP ON PARENT_SCOPE)
endif()
include(cuda.cmake)
set(ADSEGMENT_USES_CUDA ${ADSEGMENT_USES_CUDA} PARENT_SCOPE)

# These serve the bindings and use the library's internal headers, so they are not installed.
foreach(name IN ITEMS io chart)
  adsegment_add_library(adsegment_${name} ${name})
  target_include_directories(adsegment_${name} PUBLIC . src)
  target_link_libraries(adsegment_${name} PUBLIC adsegment)
endforeach()
