cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "The chip to build for")
find_package(ASC REQUIRED)
project(add_static LANGUAGES ASC CXX)

add_executable(add_static add_static.asc)
target_compile_options(add_static PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
