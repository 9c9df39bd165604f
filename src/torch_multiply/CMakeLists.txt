cmake_minimum_required(VERSION 3.16)

set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "The chip to build for")
find_package(ASC REQUIRED)
project(torch_multiply LANGUAGES ASC CXX)

# Both packages keep their headers in include/ and their libraries in lib/.
foreach(package torch torch_npu)
    execute_process(COMMAND python3 -c "import importlib.util as u; print(u.find_spec('${package}').origin)"
                    OUTPUT_VARIABLE origin OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT origin)
        message(FATAL_ERROR "python3 cannot find ${package}")
    endif()
    get_filename_component(${package}_FOLDER "${origin}" DIRECTORY)
endforeach()

add_library(torch_multiply SHARED torch_multiply.asc)
target_compile_options(torch_multiply PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${CMAKE_ASC_ARCHITECTURES}>)
target_include_directories(torch_multiply PRIVATE
    ${torch_FOLDER}/include ${torch_FOLDER}/include/torch/csrc/api/include ${torch_npu_FOLDER}/include)
target_link_directories(torch_multiply PRIVATE ${torch_FOLDER}/lib ${torch_npu_FOLDER}/lib)
target_link_libraries(torch_multiply PRIVATE c10 torch_cpu torch_npu)
execute_process(COMMAND python3 -c "import sysconfig; print(sysconfig.get_path('include'))"
                OUTPUT_VARIABLE python_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
target_include_directories(torch_multiply PRIVATE ${python_headers})
configure_file(check.py torch_multiply COPYONLY)
