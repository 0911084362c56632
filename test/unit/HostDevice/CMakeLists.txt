add_hlogpu_unittest(HostDevice
  CheckTest.cpp
  CollectiveTest.cpp
  ConditionKernelTest.cpp
  DirectKernelTest.cpp
  Harness.cpp
  InstructionTest.cpp
  JobTest.cpp
  KernelTest.cpp
  LibraryTest.cpp
  NarrowFloatTest.cpp
  ProfileTest.cpp
  WarpGroupTest.cpp

  PCH None

  LINK_LIBS
  HloGpuHostDevice
  )
set_source_files_properties(JobTest.cpp PROPERTIES COMPILE_DEFINITIONS
  HLOGPU_MPI_MODULE="${PROJECT_BINARY_DIR}/lib/libHloGpuMpi.so")
set_source_files_properties(ConditionKernelTest.cpp DirectKernelTest.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/lib/Runtime")
