//===- hlogpu-test-pass.cpp - Checks that passes keep results -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs passes on each file and prints the outcome, like hlogpu-opt. It also
// interprets every public function before and after, on ordinary numbers and on
// the edge cases of each type, and fails if a result differs.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Arrays/Compare.h"
#include "HloGpu/Arrays/RandomInputs.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Interpreter/Interpreter.h"
#include "HloGpu/Pipelines/Registration.h"
#include "HloGpu/Target/RuntimeTypes.h"
#include "HloGpu/Tools/Tool.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/InitLLVM.h"

#include <random>

using namespace mlir;
using namespace mlir::hlogpu;
using Arrays = std::vector<std::vector<runtime::Array>>;

/// The first draw of inputs has no edge cases.
static constexpr uint64_t kNumDraws = 4;

static SmallVector<APInt> getEdgeCases(Type type,
                                       runtime::Tolerance tolerance) {
  if (getElementKind(type) == ElementKind::Integer) {
    unsigned width = type.getIntOrFloatBitWidth();
    return {APInt::getAllOnes(width), APInt::getSignedMinValue(width),
            APInt::getSignedMaxValue(width), APInt::getZero(width)};
  }
  auto real = dyn_cast<FloatType>(type);
  if (!real || tolerance != runtime::Tolerance::Exact)
    return {};
  const llvm::fltSemantics &format = real.getFloatSemantics();
  SmallVector<APInt> cases = {APFloat::getNaN(format).bitcastToAPInt()};
  for (bool isNegative : {false, true})
    for (auto make : {APFloat::getZero, APFloat::getInf, APFloat::getLargest,
                      APFloat::getSmallest})
      cases.push_back(make(format, isNegative).bitcastToAPInt());
  return cases;
}

/// Replaces a third of the elements of `array` with some of `cases`.
static void sprinkle(runtime::Array &array, ArrayRef<APInt> cases,
                     std::minstd_rand &random) {
  size_t width = runtime::getByteWidth(array.getType().elementType);
  for (size_t at = 0; !cases.empty() && at < array.getByteSize(); at += width)
    if (random() % 3 == 0)
      std::memcpy(array.data() + at,
                  cases[random() % cases.size()].getRawData(), width);
}

static Arrays drawInputs(func::FuncOp function, uint64_t seed,
                         runtime::Tolerance tolerance) {
  std::vector<runtime::ArrayType> types;
  for (Value argument : function.getArguments())
    types.push_back(getRuntimeType(getTensorType(argument)));
  Arrays inputs = runtime::makeRandomInputs(
      types, getReplicaCount(function) * getPartitionCount(function), seed);
  if (seed == 0)
    return inputs;
  std::minstd_rand random(seed);
  for (std::vector<runtime::Array> &device : inputs)
    for (auto [array, argument] : llvm::zip(device, function.getArguments()))
      sprinkle(array, getEdgeCases(getElementType(argument), tolerance),
               random);
  return inputs;
}

/// Interprets the function `name` of `module`, by making it the entry.
static FailureOr<Arrays> run(ModuleOp module, StringRef name,
                             const Arrays &inputs) {
  for (auto function : module.getOps<func::FuncOp>())
    function.setVisibility(function.getName() == name
                               ? SymbolTable::Visibility::Public
                               : SymbolTable::Visibility::Private);
  return interpret(module, inputs);
}

static LogicalResult compare(func::FuncOp function, ModuleOp before,
                             ModuleOp after, runtime::Tolerance tolerance) {
  for (uint64_t seed : llvm::seq(kNumDraws)) {
    Arrays inputs = drawInputs(function, seed, tolerance);
    FailureOr<Arrays> want = run(before, function.getName(), inputs);
    FailureOr<Arrays> got = run(after, function.getName(), inputs);
    if (failed(want) || failed(got))
      return failure();
    if (runtime::Status status =
            runtime::compareResults(*got, *want, tolerance);
        !status.ok())
      return emitError(function.getLoc())
             << "the passes change @" << function.getName() << " on draw "
             << seed << ": " << status.message();
  }
  return success();
}

static LogicalResult check(StringRef path, const PassPipelineCLParser &passes,
                           runtime::Tolerance tolerance) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  llvm::SourceMgr sourceMgr;
  DiagnosticPrinter printer("hlogpu-test-pass", sourceMgr, &context);
  OwningOpRef<ModuleOp> before = loadProgram(path, sourceMgr, &context);
  if (!before)
    return failure();

  OwningOpRef<ModuleOp> after = before->clone();
  PassManager manager(&context);
  auto report = [&](const Twine &message) -> LogicalResult {
    return emitError(before->getLoc(), message);
  };
  if (failed(passes.addToPipeline(manager, report)) ||
      failed(manager.run(*after)))
    return failure();
  after->print(llvm::outs());

  auto functions = llvm::filter_to_vector(
      before->getOps<func::FuncOp>(),
      [](func::FuncOp function) { return function.isPublic(); });
  bool agrees = true;
  for (func::FuncOp function : functions)
    agrees &= succeeded(compare(function, *before, *after, tolerance));
  return success(agrees);
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  registerPasses();
  llvm::cl::list<std::string> paths(llvm::cl::Positional, llvm::cl::OneOrMore,
                                    llvm::cl::desc("<programs>"));
  llvm::cl::opt<bool> close(
      "close",
      llvm::cl::desc("Allow other roundings, and draw no special floats"));
  PassPipelineCLParser passes("", "Passes to run");
  llvm::cl::ParseCommandLineOptions(argc, argv);

  auto tolerance =
      close ? runtime::Tolerance::Close : runtime::Tolerance::Exact;
  bool agrees = true;
  for (const std::string &path : paths)
    agrees &= succeeded(check(path, passes, tolerance));
  return agrees ? 0 : 1;
}
