add_hlogpu_unittest(Kernels
  CostModelTest.cpp
  DuplicationTest.cpp

  LINK_LIBS
  HloGpuKernels
  )
