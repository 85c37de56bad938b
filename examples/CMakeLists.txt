# A HIP program that knows nothing of lanec. docs/hip.md builds it.
cmake_minimum_required(VERSION 3.21)
project(saxpy CXX)

add_executable(saxpy saxpy-host.cpp)
target_compile_options(saxpy PRIVATE -x hip --offload-arch=gfx90a,gfx942)
# The headers of ROCm 6 and earlier need this, and clang 22 no longer defines it.
target_compile_definitions(saxpy PRIVATE __AMDGCN_WAVEFRONT_SIZE=64)
target_link_libraries(saxpy amdhip64)
