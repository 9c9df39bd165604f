cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "The chip to build for")
find_package(ASC REQUIRED)
project(small_softmax LANGUAGES ASC CXX)

add_executable(small_softmax small_softmax.asc)
target_compile_options(small_softmax PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
