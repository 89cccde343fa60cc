# A small CUDA project, built for the GPU that it finds.
cmake_minimum_required(VERSION 3.24)
set(CMAKE_CUDA_ARCHITECTURES native)
project(sums CUDA)
enable_testing()

foreach(type int long float double)
  add_executable(sum_${type} sum.cu)
  target_compile_definitions(sum_${type} PRIVATE NUMBER=${type})
  foreach(count 1 1000)
    add_test(NAME sum_${type}_${count} COMMAND sum_${type} ${count})
  endforeach()
endforeach()
