# The GPU kernels, compiled for Thrust's CPU back end. It needs only CCCL's headers: those of the
# nvidia-cuda-cccl package in .venv, or of a CUDA toolkit.
set(repository ${CMAKE_CURRENT_SOURCE_DIR}/../..)
file(GLOB python_directories ${repository}/.venv/lib/*/site-packages/nvidia/*)
find_path(ADSEGMENT_CCCL thrust/version.h HINTS ${python_directories}
          PATHS ${CUDAToolkit_ROOT} ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include/cccl cccl)
if(NOT ADSEGMENT_CCCL)
  message(WARNING "CCCL's headers were not found, so the GPU kernels will not be tested. "
                  "Set ADSEGMENT_CCCL to the directory that contains thrust/.")
  return()
endif()

add_library(adsegment_host_backend STATIC host_backend.cpp)
target_include_directories(adsegment_host_backend PUBLIC . ${repository}/core/src)
target_include_directories(adsegment_host_backend SYSTEM PRIVATE ${ADSEGMENT_CCCL})
target_link_libraries(adsegment_host_backend PUBLIC adsegment)
set_target_properties(adsegment_host_backend PROPERTIES CXX_SCAN_FOR_MODULES OFF)
