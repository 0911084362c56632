add_hlogpu_library(HloGpuExpand
  Expand.cpp
  Fourier.cpp
  Layouts.cpp
  LinearAlgebra.cpp
  RandomBits.cpp
  Scans.cpp
  Selections.cpp

  DEPENDS
  HloGpuExpandPassIncGen

  LINK_LIBS
  HloGpuSimplify
  HloGpuTransformUtils
  )
