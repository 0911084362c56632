add_hlogpu_library(HloGpuPipelines
  Compile.cpp
  Explain/Explainer.cpp
  Explain/Page.cpp
  Explain/Survey.cpp
  Load.cpp
  Nesting.cpp
  Pipelines.cpp
  Progress.cpp
  Registration.cpp
  Report.cpp
  Tool.cpp

  PCH Conversion

  LINK_LIBS
  HloGpuBuffers
  HloGpuCollectives
  HloGpuDialect
  HloGpuExecutableWriter
  HloGpuExpand
  HloGpuFusion
  HloGpuHloText
  HloGpuLibraries
  HloGpuScheduling
  HloGpuSimplify
  HloGpuSplitting
  HloGpuTiling
  HloGpuToCubin
  HloGpuToGpu
  HloGpuToLinalg
  )

set_source_files_properties(Registration.cpp PROPERTIES
  COMPILE_DEFINITIONS "HLOGPU_VERSION=\"${PROJECT_VERSION}\"")

# The page's script and style are built in, as string literals.
foreach(asset page.css page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Explain/${asset})
  file(READ Explain/${asset} text)
  file(CONFIGURE OUTPUT ${asset}.inc CONTENT "R\"asset(@text@)asset\"\n" @ONLY)
endforeach()
set_source_files_properties(Explain/Page.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
