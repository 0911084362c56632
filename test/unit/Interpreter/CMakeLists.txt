add_hlogpu_unittest(Interpreter
  ArithmeticTest.cpp
  ArrayOpsTest.cpp
  CollectivesTest.cpp
  ControlTest.cpp
  InterpreterTest.cpp
  LinearAlgebraTest.cpp

  LINK_LIBS
  HloGpuArrays
  HloGpuInterpreter
  )
