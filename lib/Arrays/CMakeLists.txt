add_hlogpu_library(HloGpuArrays
  ArrayFiles.cpp
  Compare.cpp
  Inflate.cpp
  Npy.cpp
  Npz.cpp
  RandomInputs.cpp

  PCH None

  LINK_LIBS
  HloGpuRuntime
  )
