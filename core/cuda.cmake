# Adds the CUDA kernels to the target adsegment, and sets ADSEGMENT_USES_CUDA.
if(DEFINED ENV{ADSEGMENT_CUDA})
  set(default_mode $ENV{ADSEGMENT_CUDA})
else()
  set(default_mode AUTO)
endif()
set(ADSEGMENT_CUDA ${default_mode} CACHE STRING "ON, OFF, or AUTO to use nvcc if it is found")

set(ADSEGMENT_USES_CUDA OFF)
if(NOT ADSEGMENT_CUDA)
  return()
endif()

# Machine code for Hopper, and PTX that the driver compiles for any other supported GPU.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
endif()
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  find_package(CUDAToolkit 13 QUIET)
endif()
if(NOT CUDAToolkit_FOUND)
  if(NOT ADSEGMENT_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "ADSEGMENT_CUDA is ${ADSEGMENT_CUDA}, but nvcc 13 or later was not found. "
                        "Add it to the PATH, or set ADSEGMENT_CUDA to AUTO or OFF.")
  endif()
  message(STATUS "Building without CUDA: nvcc 13 or later was not found")
  return()
endif()

# An object library, so that the targets that link adsegment need not enable the CUDA language.
add_library(adsegment_cuda OBJECT src/lda/gpu/cuda_backend.cu)
target_include_directories(adsegment_cuda PRIVATE include src)
target_compile_features(adsegment_cuda PRIVATE cuda_std_20)
# Replaces the directory's options, since -Wpedantic rejects nvcc's generated code. Without fused
# multiply-adds, the GPU and the CPU back end give the same bits. r-package/bootstrap.R has the
# same flags.
set_target_properties(adsegment_cuda PROPERTIES
                      COMPILE_OPTIONS "--expt-relaxed-constexpr;--fmad=false;-Xcompiler=-Wall,-Wextra"
                      POSITION_INDEPENDENT_CODE ON CUDA_VISIBILITY_PRESET hidden)
target_sources(adsegment PRIVATE $<TARGET_OBJECTS:adsegment_cuda>)
set_source_files_properties(src/lda/gpu/missing_cuda.cpp PROPERTIES HEADER_FILE_ONLY ON)
# The static runtime loads the driver at its first call, so the library also runs without one.
target_link_libraries(adsegment PRIVATE CUDA::cudart_static)
set(ADSEGMENT_USES_CUDA ON)
