cmake_minimum_required(VERSION 3.24)
project(adsegment LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL MSVC)
  message(FATAL_ERROR "adsegment uses vector extensions that Microsoft's compiler lacks. "
                      "Install LLVM, and set CXX=clang++ and CMAKE_GENERATOR=Ninja.")
endif()

# An sdist carries what a checkout keeps in the parent directory.
if(EXISTS ${PROJECT_SOURCE_DIR}/core)
  set(root ${PROJECT_SOURCE_DIR})
else()
  set(root ${PROJECT_SOURCE_DIR}/..)
endif()
option(ADSEGMENT_UNITY_BUILD "Compile each directory as one translation unit" ON)
add_subdirectory(${root}/core core)
add_subdirectory(${root}/bindings/common bindings)

find_package(Python 3.15 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE adsegment_bindings)

install(TARGETS _core DESTINATION adsegment)
install(DIRECTORY ${root}/example-data DESTINATION adsegment)
install(FILES ${root}/LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
