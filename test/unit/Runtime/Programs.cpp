//===- Programs.cpp - Hand-built programs for tests -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Programs.h"

#include <numeric>

namespace mlir::hlogpu::runtime {

Program::Program() {
  name = "test";
  chip = "sm_90";
  for (const char *kernel : {"accumulate", "isBelowTen", "accumulateIndirect"})
    kernels.push_back({kernel, std::make_shared<std::string>(kernel)});
}

Buffer Program::addParameter(Array input, bool isDonated) {
  uint32_t index = parameters.size();
  parameters.push_back(input.getType());
  if (isDonated)
    donated.push_back(index);
  return {Buffer::Space::Parameter, index, 0,
          inputs.emplace_back(std::move(input)).getByteSize()};
}

Buffer Program::addResult(ElementType type, int64_t count) {
  uint32_t index = results.size();
  results.push_back({{type, {count}}});
  return {Buffer::Space::Result, index, 0, count * getByteWidth(type)};
}

Buffer Program::addConstant(const Array &array) {
  uint32_t index = constants.size();
  constants.push_back(getValues<std::byte>(array));
  return {Buffer::Space::Constant, index, 0, array.getByteSize()};
}

Buffer Program::addTemporary(uint64_t size) {
  return {Buffer::Space::Arena, 0,
          std::exchange(arenaBytes, arenaBytes + (size + 255) / 256 * 256),
          size};
}

Buffer Program::addInitializedResult(const Array &array) {
  const ArrayType &type = array.getType();
  Buffer result = addResult(type.elementType, type.getNumElements());
  add(CopyStep{addConstant(array), result});
  return result;
}

void Program::add(decltype(Step::action) action) {
  steps.push_back({"s" + std::to_string(steps.size()), std::move(action)});
}

static Step makeLaunch(uint32_t kernel, Buffer target, Buffer source,
                       bool indirect) {
  return {"launch", LaunchStep{kernel,
                               1,
                               32,
                               0,
                               std::vector<std::byte>(indirect ? 40000 : 16),
                               {{0, target, true}, {8, source, false}},
                               indirect}};
}

Step Program::accumulate(Buffer target, Buffer source, bool indirect) {
  return makeLaunch(indirect ? 2 : 0, target, source, indirect);
}

Step Program::isBelowTen(Buffer target, Buffer source) {
  return makeLaunch(1, target, source, false);
}

static void addLibrarySteps(Program &program) {
  Buffer square = program.addConstant(f32({4, 2, 2, 5}));
  Buffer product = program.addResult(ElementType::F32, 4);
  program.workspaceBytes = 1024;
  program.add(MatmulCall{.m = 2,
                         .n = 2,
                         .k = 2,
                         .lhs = {square, 0, 2},
                         .rhs = {square, 0, 2, true},
                         .result = {product, 0, 2},
                         .bias = program.addConstant(f32({1, 2}))});
  program.add(FftCall{.kind = FftCall::Kind::RealForward,
                      .lengths = {4},
                      .source = square,
                      .target = program.addResult(ElementType::C64, 3)});
  program.add(TriangularSolveCall{
      .batch = 4, .m = 1, .n = 1, .a = square, .b = product});
  program.add(
      CholeskyCall{.n = 2,
                   .matrices = program.addInitializedResult(f32({4, 2, 2, 5})),
                   .info = program.addResult(ElementType::S32, 1)});
}

Program makeProgramWithEveryStep(uint32_t numDevices) {
  Program program;
  program.replicas = numDevices;
  Buffer x = program.addParameter(s32({1}), /*isDonated=*/true);
  program.results.push_back({program.parameters[0], 0});
  Buffer two = program.addConstant(s32({2}));
  Buffer flag = program.addTemporary(1), id = program.addTemporary(4);
  program.add(
      LoopStep{std::nullopt,
               {Program::isBelowTen(flag, x)},
               flag,
               {Program::accumulate(x, x), Program::accumulate(x, two)}});
  program.add(BranchStep{flag, {{}, {Program::accumulate(x, two, true)}}});
  program.add(LoopStep{.tripCount = 2, .body = {Program::accumulate(x, two)}});
  program.add(DeviceIdStep{false, id});
  std::vector<uint32_t> all(numDevices);
  std::iota(all.begin(), all.end(), 0);
  program.add(CollectiveStep{
      .groups = {all}, .transfers = {{ElementType::S32, x, x}}, .ticket = 7});
  addLibrarySteps(program);
  program.add(WaitStep{7});
  ArrayType scalar{ElementType::S32, {}};
  program.add(CustomCallStep{"ignore", "config", {{scalar, id}}, {}});
  return program;
}

} // namespace mlir::hlogpu::runtime
