add_hlogpu_library(HloGpuExecutableWriter
  CollectiveSteps.cpp
  ExecutableWriter.cpp
  LibrarySteps.cpp
  Report.cpp
  RuntimeTypes.cpp

  PCH Conversion

  LINK_LIBS
  HloGpuAnalysis
  HloGpuRuntime
  )
