# What the build with AddressSanitizer adds. tools/sanitize.sh runs them.
add_executable(fuzz_load_model fuzz_load_model.cpp)
target_include_directories(fuzz_load_model PRIVATE ../core)
target_link_libraries(fuzz_load_model PRIVATE adsegment_bindings)
target_link_options(fuzz_load_model PRIVATE -fsanitize=fuzzer)

# This build has no OpenMP, which only core/src/common uses. Compiled with it, that module takes the place
# of the library's, so the same tests also run on threads without a second build.
file(GLOB common CONFIGURE_DEPENDS ../../core/src/common/*.cpp)
add_executable(threaded_core_tests $<TARGET_OBJECTS:core_tests> ${common})
find_package(GTest REQUIRED)
target_compile_options(threaded_core_tests PRIVATE -fopenmp)
target_link_libraries(threaded_core_tests PRIVATE adsegment_bindings GTest::gtest_main -fopenmp)
add_dependencies(threaded_core_tests core_tests)

# Files are read through a host's DuckDB, so Python's tests are the only way into that code.
find_package(Python 3.15 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
file(GLOB binding CONFIGURE_DEPENDS ../../python-package/binding/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${binding})
target_link_libraries(_core PRIVATE adsegment_bindings)
