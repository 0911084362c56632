add_hlogpu_library(HloGpuLegalize
  Expand.cpp
  Fourier.cpp
  Layouts.cpp
  LegalizeFusions.cpp
  LowerScatters.cpp
  RandomBits.cpp
  Scans.cpp
  Selections.cpp
  SetChip.cpp
  Solvers.cpp

  DEPENDS
  HloGpuLegalizePassIncGen

  LINK_LIBS
  HloGpuSimplify
  HloGpuTransformUtils
  )
