# The program behind `python -m bench.gpu`, which checks and times LDA on a GPU.
cmake_minimum_required(VERSION 3.24)
project(adsegment_gpu_bench LANGUAGES CXX)

option(ADSEGMENT_UNITY_BUILD "Compile each directory as one translation unit" ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
add_subdirectory(../../core core EXCLUDE_FROM_ALL)
add_subdirectory(../../tests/host_backend host_backend)

add_executable(gpu_bench checks.cpp main.cpp timings.cpp workload.cpp)
set_target_properties(gpu_bench PROPERTIES CXX_SCAN_FOR_MODULES OFF UNITY_BUILD ON)
target_link_libraries(gpu_bench PRIVATE adsegment_host_backend)
