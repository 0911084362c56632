add_hlogpu_unittest(Analysis
  IndexSpaceTest.cpp
  ReachabilityTest.cpp

  LINK_LIBS
  HloGpuAnalysis
  )
