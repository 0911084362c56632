add_hlogpu_library(HloGpuToCubin
  Batches.cpp
  Bitcode.cpp
  KernelsToBinary.cpp
  KernelsToNvvm.cpp
  Libdevice.cpp
  PtxCompiler.cpp
  Ptxas.cpp
  Toolkit.cpp
  Workarounds.cpp

  PCH Conversion

  DEPENDS
  HloGpuGpuToCubinPassIncGen

  LINK_LIBS
  HloGpuKernels
  ${CMAKE_DL_LIBS}
  )

# These use LLVM alone, whose names would clash with MLIR's.
set_source_files_properties(Bitcode.cpp PtxCompiler.cpp Ptxas.cpp Toolkit.cpp Workarounds.cpp
                            PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
