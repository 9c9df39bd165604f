cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "The chip to build for")
find_package(ASC REQUIRED)
project(scale_any_length LANGUAGES ASC CXX)

add_executable(scale_any_length scale_any_length.asc)
target_compile_options(scale_any_length PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
