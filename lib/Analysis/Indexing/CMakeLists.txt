add_hlogpu_library(HloGpuIndexing
  Concatenates.cpp
  Demand.cpp
  IndexAlgebra.cpp
  IndexSpace.cpp
  PositionSpace.cpp
  ReductionView.cpp

  LINK_LIBS
  HloGpuDialect
  )
