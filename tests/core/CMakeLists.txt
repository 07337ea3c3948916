find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(NOT TARGET adsegment_host_backend)
  list(FILTER sources EXCLUDE REGEX "/lda/gpu/[^/]*$")
endif()
add_executable(core_tests ${sources})
target_include_directories(core_tests PRIVATE .)
# The libraries do the work. Optimising the assertions would only lengthen the build.
target_compile_options(core_tests PRIVATE -O0)
adsegment_group_sources(core_tests ${sources})
target_link_libraries(core_tests PRIVATE adsegment_bindings GTest::gtest_main
                                         $<TARGET_NAME_IF_EXISTS:adsegment_host_backend>)
# Conda's GoogleTest needs conda's newer C++ library, which it finds when it runs.
target_link_options(core_tests PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--allow-shlib-undefined>)

include(GoogleTest)
gtest_discover_tests(core_tests)
