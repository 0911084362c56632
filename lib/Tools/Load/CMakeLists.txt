add_hlogpu_library(HloGpuLoad
  Load.cpp
  Nesting.cpp

  LINK_LIBS
  HloGpuHloText
  HloGpuRuntime
  )
