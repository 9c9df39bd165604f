cmake_minimum_required(VERSION 3.16)
project(scale_package)
find_package(ASC REQUIRED)

# region: package
set(FORM SHARED CACHE STRING "SHARED, STATIC or RUN")
npu_op_package(course TYPE ${FORM} CONFIG INSTALL_PATH ${CMAKE_INSTALL_PREFIX})
set(host ${CMAKE_CURRENT_SOURCE_DIR}/scale_host.cpp)
npu_op_code_gen(SRC ${host} PACKAGE course OUT_DIR ${ASCEND_AUTOGEN_PATH})
file(GLOB generated_calls ${ASCEND_AUTOGEN_PATH}/aclnn_*.cpp)
file(GLOB generated_prototypes ${ASCEND_AUTOGEN_PATH}/op_proto.cc)

npu_op_library(cust_optiling TILING ${host})
npu_op_library(cust_opapi ACLNN ${generated_calls})
npu_op_library(cust_op_proto GRAPH ${host} ${generated_prototypes})
npu_op_kernel_sources(kernels OP_TYPE ScaleBy KERNEL_FILE scale_by.cpp)
npu_op_kernel_library(kernels SRC_BASE ${CMAKE_CURRENT_SOURCE_DIR} TILING_LIBRARY cust_optiling)
npu_op_package_add(course LIBRARY cust_optiling cust_opapi cust_op_proto kernels)
# endregion: package
