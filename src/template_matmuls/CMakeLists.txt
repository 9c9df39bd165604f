cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-2201" CACHE STRING "The chip to build for")
set(CATLASS_INCLUDE "" CACHE PATH "For a real NPU: the include folder of CATLASS")
find_package(ASC REQUIRED)
project(template_matmuls LANGUAGES ASC CXX)

add_executable(template_matmuls template_matmuls.asc)
target_include_directories(template_matmuls PRIVATE ${CATLASS_INCLUDE})
target_compile_options(template_matmuls PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
target_link_libraries(template_matmuls PRIVATE tiling_api platform)
