add_hlogpu_library(HloGpuSimplify
  Algebra.cpp
  Conditionals.cpp
  ConstantFolding.cpp
  DropOverwrittenFills.cpp
  EmptyArrays.cpp
  FastMath.cpp
  Gathers.cpp
  Inlining.cpp
  Loops.cpp
  OneHot.cpp
  ScalarFolding.cpp
  ScalarRegions.cpp
  Shapes.cpp
  Simplify.cpp
  SliceAddressing.cpp
  Slices.cpp
  TripCounts.cpp

  DEPENDS
  HloGpuSimplifyPassIncGen

  LINK_LIBS
  HloGpuTransformUtils
  )
