# CMake requires this file. Trying the compiler out is the job of `ascend-sim doctor`.
set(CMAKE_ASC_COMPILER_WORKS TRUE)
