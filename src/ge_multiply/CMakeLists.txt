cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "The chip to build for")
find_package(ASC REQUIRED)
project(ge_multiply LANGUAGES ASC CXX)

add_executable(ge_multiply ge_multiply.asc)
target_compile_options(ge_multiply PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
target_include_directories(ge_multiply PRIVATE $ENV{ASCEND_HOME_PATH}/opp/built-in/op_proto/inc)
target_link_directories(ge_multiply PRIVATE $ENV{ASCEND_HOME_PATH}/lib64)
target_link_libraries(ge_multiply PRIVATE graph ge_runner graph_base gert)
