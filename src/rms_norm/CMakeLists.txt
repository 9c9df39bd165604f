cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "The chip to build for")
find_package(ASC REQUIRED)
project(rms_norm LANGUAGES ASC CXX)

add_executable(rms_norm rms_norm.asc)
target_compile_options(rms_norm PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
