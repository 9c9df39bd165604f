# find_package(ASC) comes before project(): it tells CMake where the language ASC is described.
get_filename_component(ASCEND_SIM_HOME "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
set(ASCEND_CANN_PACKAGE_PATH "${ASCEND_SIM_HOME}")

function(ascendc_compile_definitions target)
  target_compile_definitions(${target} ${ARGN})
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/Packages.cmake")
