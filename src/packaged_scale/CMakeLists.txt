cmake_minimum_required(VERSION 3.16)
project(packaged_scale LANGUAGES NONE)

set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "The chip to build for")
set(unit_dav-3510 ascend950)
set(unit_dav-2201 ascend910b)
set(installed ${CMAKE_CURRENT_BINARY_DIR}/installed)

# The program needs the installed package's headers, so these are two projects, built in turn.
include(ExternalProject)
ExternalProject_Add(scale_package SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/op BUILD_ALWAYS TRUE
    CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=${installed} -DASCEND_COMPUTE_UNIT=${unit_${CMAKE_ASC_ARCHITECTURES}}
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --target binary install INSTALL_COMMAND "")
ExternalProject_Add(packaged_scale SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/app BUILD_ALWAYS TRUE DEPENDS scale_package
    CMAKE_ARGS -DCMAKE_PREFIX_PATH=${installed} -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${CMAKE_CURRENT_BINARY_DIR}
    INSTALL_COMMAND "")
