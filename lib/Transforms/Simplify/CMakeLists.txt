add_hlogpu_library(HloGpuSimplify
  Conditionals.cpp
  DropOverwrittenFills.cpp
  FastMath.cpp
  Flattened.cpp
  Gathers.cpp
  Inlining.cpp
  Loops.cpp
  OneHot.cpp
  PadSums.cpp
  ScalarRegions.cpp
  Simplify.cpp
  SinkMasks.cpp
  SliceAddressing.cpp
  Slices.cpp
  SparseUpdates.cpp
  Stencils.cpp
  TripCounts.cpp

  DEPENDS
  HloGpuSimplifyPassIncGen

  LINK_LIBS
  HloGpuTransformUtils
  )
