add_hlogpu_library(HloGpuTransformUtils
  Functions.cpp
  Outlining.cpp

  LINK_LIBS
  HloGpuAnalysis
  )
