add_hlogpu_library(HloGpuReducer
  Ops.cpp
  Reducer.cpp
  Sizes.cpp

  LINK_LIBS
  HloGpuDialect
  )
