add_hlogpu_library(HloGpuFusion
  FusionGraph.cpp
  FusionGraphImport.cpp
  HorizontalFusion.cpp
  IsolateKernels.cpp
  JoinKernels.cpp
  KernelMerger.cpp
  MemoryProfile.cpp
  MergePasses.cpp
  PrintDuplication.cpp
  StepConstraints.cpp
  StepSequence.cpp
  VerticalFusion.cpp

  DEPENDS
  HloGpuFusionPassIncGen

  LINK_LIBS
  HloGpuLibraries
  HloGpuTransformUtils
  )
