cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "The chip to build for")
find_package(ASC REQUIRED)
project(tiled_gelu LANGUAGES ASC CXX)

add_executable(tiled_gelu tiled_gelu.asc)
target_compile_options(tiled_gelu PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
target_link_libraries(tiled_gelu PRIVATE tiling_api platform)
