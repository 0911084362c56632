add_hlogpu_library(HloGpuScheduling
  Heuristics.cpp
  LatencyHiding.cpp
  Schedule.cpp
  Search.cpp
  Sweeps.cpp
  UpdateOrder.cpp

  DEPENDS
  HloGpuSchedulingPassIncGen

  LINK_LIBS
  HloGpuRuntime
  HloGpuTransformUtils
  )
