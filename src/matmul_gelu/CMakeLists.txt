cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "The chip to build for")
find_package(ASC REQUIRED)
project(matmul_gelu LANGUAGES ASC CXX)

add_executable(matmul_gelu matmul_gelu.asc)
target_compile_options(matmul_gelu PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
