find_package(Threads REQUIRED)

add_hlogpu_library(HloGpuRuntime
  Array.cpp
  ArrayFiles.cpp
  ByteSize.cpp
  Compare.cpp
  Cuda/Api.cpp
  Cuda/Collectives.cpp
  Cuda/Context.cpp
  Cuda/CudaDevice.cpp
  Cuda/Fft.cpp
  Cuda/Graph.cpp
  Cuda/Kernels.cpp
  Cuda/Machine.cpp
  Cuda/Matmul.cpp
  Cuda/NcclTeam.cpp
  Cuda/Solvers.cpp
  CustomCall.cpp
  DeviceMemory.cpp
  Executor.cpp
  File.cpp
  Inflate.cpp
  LoadedProgram.cpp
  Npy.cpp
  Npz.cpp
  RandomInputs.cpp
  Serialization.cpp
  SharedLibrary.cpp
  Steps.cpp
  Stretches.cpp
  Validation.cpp

  PCH None

  LINK_LIBS
  Threads::Threads
  ${CMAKE_DL_LIBS}
  )
