add_hlogpu_library(HloGpuSplitting
  SplitReductions.cpp
  SplitScans.cpp
  SplitSorts.cpp
  SplitTuples.cpp
  SplitVariadic.cpp

  DEPENDS
  HloGpuSplittingPassIncGen

  LINK_LIBS
  HloGpuTransformUtils
  )
