add_hlogpu_library(HloGpuIndexing
  Demand.cpp
  IndexAlgebra.cpp
  IndexSpace.cpp
  PositionSpace.cpp
  ReductionView.cpp

  LINK_LIBS
  HloGpuDialect
  )
