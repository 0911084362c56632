add_hlogpu_library(HloGpuRuntime
  Array.cpp
  ByteSize.cpp
  ConvolutionCall.cpp
  Cuda/Api.cpp
  Cuda/Collectives.cpp
  Cuda/ConditionalGraphs.cpp
  Cuda/Context.cpp
  Cuda/Convolutions.cpp
  Cuda/CudaDevice.cpp
  Cuda/DirectConvolution.cpp
  Cuda/DirectMatmul.cpp
  Cuda/DirectWriter.cpp
  Cuda/DnnPlan.cpp
  Cuda/Fft.cpp
  Cuda/Graph.cpp
  Cuda/Kernels.cpp
  Cuda/Lapack.cpp
  Cuda/Matmul.cpp
  Cuda/NcclTeam.cpp
  Cuda/Solvers.cpp
  Cuda/System.cpp
  CustomCall.cpp
  DeviceMemory.cpp
  Executor.cpp
  File.cpp
  GraphSegments.cpp
  LibraryCalls.cpp
  LoadedProgram.cpp
  Sampler.cpp
  Serialization.cpp
  SharedLibrary.cpp
  Steps.cpp
  Validation.cpp

  PCH None

  LINK_LIBS
  Threads::Threads
  ZLIB::ZLIB
  ${CMAKE_DL_LIBS}
  )

add_hlogpu_shared_library(HloGpuCudaRuntime
  Abi/LibraryAbi.cpp

  PCH None

  LINK_LIBS
  HloGpuRuntime
  )
