add_hlogpu_library(HloGpuTiling
  Tile.cpp

  DEPENDS
  HloGpuTilingPassIncGen

  LINK_LIBS
  HloGpuTransformUtils
  )
