cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-2201" CACHE STRING "The chip to build for")
find_package(ASC REQUIRED)
project(add_pointers LANGUAGES ASC CXX)

add_executable(add_pointers add_pointers.asc)
target_compile_options(add_pointers PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
