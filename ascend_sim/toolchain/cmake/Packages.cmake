# The npu_op_* functions only note their arguments. toolchain/packages.py builds the whole package in one step.
set(ASCEND_AUTOGEN_PATH "${CMAKE_BINARY_DIR}/autogen")

function(npu_op_package name)
  cmake_parse_arguments(PARSE_ARGV 1 given "CONFIG" "TYPE;INSTALL_PATH" "")
  if(NOT given_TYPE STREQUAL "SHARED")
    message(FATAL_ERROR "ascend-sim builds operator packages of TYPE SHARED only")
  endif()
  if(NOT given_INSTALL_PATH)
    set(given_INSTALL_PATH .)
  endif()
  add_custom_target(binary ALL VERBATIM COMMAND_EXPAND_LISTS
    COMMAND "${ASCEND_SIM_HOME}/bin/ascend-sim-package" ${name} "${CMAKE_BINARY_DIR}/package" --units ${ASCEND_COMPUTE_UNIT}
            --hosts "$<TARGET_PROPERTY:binary,HOSTS>" --kernels "$<TARGET_PROPERTY:binary,KERNELS>")
  install(DIRECTORY "${CMAKE_BINARY_DIR}/package/" DESTINATION "${given_INSTALL_PATH}")
endfunction()

function(_ascend_sim_note property prefix)
  foreach(path IN LISTS ARGN)
    get_filename_component(path "${path}" ABSOLUTE)
    string(FIND "${path}" "${ASCEND_AUTOGEN_PATH}/" at)
    if(NOT at EQUAL 0)
      set_property(TARGET binary APPEND PROPERTY ${property} "${prefix}${path}")
    endif()
  endforeach()
endfunction()

function(npu_op_code_gen)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "PACKAGE;OUT_DIR" "SRC")
  _ascend_sim_note(HOSTS "" ${given_SRC})
endfunction()

function(npu_op_library target kind)
  _ascend_sim_note(HOSTS "" ${ARGN})
endfunction()

function(npu_op_kernel_library target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "SRC_BASE;TILING_LIBRARY" "")
  _ascend_sim_note(KERNELS "=" "${given_SRC_BASE}")
endfunction()

function(npu_op_kernel_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "OP_TYPE;KERNEL_DIR;KERNEL_FILE" "")
  if(given_UNPARSED_ARGUMENTS OR NOT given_OP_TYPE OR NOT given_KERNEL_FILE)
    message(FATAL_ERROR "ascend-sim's npu_op_kernel_sources takes OP_TYPE, KERNEL_FILE and, if wanted, KERNEL_DIR")
  endif()
  set_property(TARGET binary APPEND PROPERTY KERNELS "${given_OP_TYPE}=./${given_KERNEL_DIR}/${given_KERNEL_FILE}")
endfunction()

# Every library and kernel that has been named goes into the one package.
function(npu_op_package_add)
endfunction()
