cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "The chip to build for")
find_package(ASC REQUIRED)
project(blas_dense LANGUAGES ASC CXX)

add_executable(blas_dense blas_dense.asc)
target_compile_options(blas_dense PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
target_include_directories(blas_dense PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_link_directories(blas_dense PRIVATE $ENV{ASCEND_HOME_PATH}/lib64)
target_link_libraries(blas_dense PRIVATE ops_blas)
