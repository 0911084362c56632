//===- Depthwise.cpp - Kernels for depthwise convolutions -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Depthwise/Depthwise.h"

#include "HloGpu/Dialect/Dimensions.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Hardware.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// An autotuner is offered this many tilings.
static constexpr size_t kMaxCandidates = 6;

bool DepthwisePlan::hasTypes(Operation *product) {
  auto isWideFloat = [](Value value) {
    Type type = getElementType(value);
    return type.isFloat() && getByteWidth(type) >= 2;
  };
  return llvm::all_of(product->getOperands(), isWideFloat) &&
         isWideFloat(product->getResult(0));
}

static LogicalResult addAxes(DepthwisePlan &plan, ConvolutionOp op) {
  ArrayRef<int64_t> input = getShape(op.getLhs()), output = getShape(op);
  int64_t last = std::ssize(input) - 1;
  Dims roles = join({0, last, getOtherDims(last, 0)});
  if (last < 2 || op.getFeatureGroups() != input.back() ||
      op.getBatchGroups() != 1 ||
      op.getDims() != ConvDimsAttr::get(
                          op.getContext(), roles,
                          join({last, last - 1, getAllDims(last - 1)}), roles))
    return failure();
  plan.axes.push_back({.results = input.front(), .inputSize = input.front()});
  for (auto [i, window] : llvm::enumerate(op.getWindow().getDimensions()))
    plan.axes.push_back(
        {.results = output[i + 1],
         .terms = window.size,
         .inputSize = input[i + 1],
         .weightSize = window.size,
         .resultStep = window.stride,
         .termStep = window.windowDilation,
         .low = window.low,
         .holes = window.baseDilation,
         .isReversed = llvm::is_contained(op.getReversed(), int64_t(i))});
  return success();
}

static void addAxes(DepthwisePlan &plan, DepthwiseGradientOp op) {
  SmallVector<WindowDimension> windows = op.getWindow().getDimensions();
  windows.insert(windows.begin(), WindowDimension());
  for (auto [dim, window] : llvm::enumerate(windows))
    plan.axes.push_back({.blocks = getShape(op)[dim],
                         .results = window.size,
                         .terms = op.getBlock()[dim],
                         .inputSize = getShape(op.getInput())[dim],
                         .weightSize = getShape(op.getGradient())[dim],
                         .resultStep = window.windowDilation,
                         .termStep = window.stride,
                         .low = window.low});
}

FailureOr<DepthwisePlan> DepthwisePlan::get(const KernelOps &kernel,
                                            StringRef &reason) {
  auto refuse = [&](StringRef why) {
    reason = why;
    return failure();
  };
  DepthwisePlan plan;
  DenseSet<Operation *> after;
  for (Operation *op : kernel.ops) {
    bool isAfter = llvm::any_of(op->getOperands(), [&](Value operand) {
      return after.contains(operand.getDefiningOp());
    });
    if (!plan.product && isa<ConvolutionOp, DepthwiseGradientOp>(op))
      plan.product = op;
    else if (!op->hasTrait<Pointwise>() &&
             (isAfter || !isa<BroadcastOp, ConstantOp>(op)))
      return refuse(
          "a depthwise kernel holds one convolution, and elementwise ops");
    if (isAfter || op == plan.product)
      after.insert(op);
  }
  if (!plan.product || !llvm::all_of(kernel.results, [&](Value result) {
        return after.contains(result.getDefiningOp());
      }))
    return refuse("a result does not come from the depthwise convolution");
  Value input = plan.product->getOperand(0), sums = plan.product->getResult(0);
  if (!hasTypes(plan.product) || getNumElements(input) == 0 ||
      getNumElements(plan.product->getOperand(1)) == 0 ||
      getNumElements(sums) == 0)
    return refuse("a depthwise kernel needs floats, and no empty array");
  for (Value operand : plan.product->getOperands())
    if (Operation *op = operand.getDefiningOp(); op && !isa<ConstantOp>(op))
      return refuse(
          "a depthwise kernel cannot compute the convolution's operands");

  if (auto gradient = dyn_cast<DepthwiseGradientOp>(plan.product))
    addAxes(plan, gradient);
  else if (failed(addAxes(plan, cast<ConvolutionOp>(plan.product))))
    return refuse("the convolution is not depthwise and channels-last");
  plan.features = getShape(sums).back();
  plan.multiplier = plan.features / getShape(input).back();
  return plan;
}

DepthwisePlan DepthwisePlan::get(FusionOp fusion) {
  StringRef reason;
  return *get({getFusedOps(fusion), getReturnedValues(fusion.getBody())},
              reason);
}

SmallVector<int64_t> DepthwisePlan::getResultShape() const {
  SmallVector<int64_t> shape;
  for (int64_t DepthwiseAxis::*size :
       {&DepthwiseAxis::blocks, &DepthwiseAxis::results})
    for (const DepthwiseAxis &axis : axes)
      shape.push_back(axis.*size);
  shape.push_back(features);
  return shape;
}

int64_t DepthwisePlan::getNumThreads(TilingAttr tiling) const {
  return getNumElements(product->getResult(0)) / tiling.getVector() /
         getRow().results *
         llvm::divideCeilSigned(getRow().results, tiling.getUnroll());
}

StringRef DepthwisePlan::findFault(TilingAttr tiling) const {
  const DepthwiseAxis &row = getRow();
  int64_t unroll = tiling.getUnroll(), depth = tiling.getDepth();
  if (unroll > std::min(row.results, kMaxTile) ||
      depth > std::min(row.terms, kMaxTile) ||
      tiling.getVector() > kVectorBytes)
    return "a thread's tile must fit the row and the window, and have at most "
           "64 results, 64 terms and 16 features";
  if (tiling.getWidth() != 1 || tiling.getStages() != 1 ||
      tiling.getGroup() != 1)
    return "a depthwise tiling has no width, stages or group";
  // Each tile then has its holes in the same places.
  if ((unroll < row.results && unroll * row.resultStep % row.holes != 0) ||
      (depth < row.terms && depth * row.termStep % row.holes != 0))
    return "a thread's tile must span whole periods of the base dilation";
  return {};
}

namespace {

struct DepthwiseFamily final : PretiledFamily {
  FailureOr<KernelShape> classify(const KernelOps &kernel,
                                  StringRef &reason) const override {
    if (failed(DepthwisePlan::get(kernel, reason)))
      return failure();
    return KernelShape{KernelFamily::Depthwise};
  }

  SmallVector<TilingAttr> getCandidates(FusionOp fusion,
                                        const KernelShape &shape,
                                        const Chip &chip) const override {
    SmallVector<TilingAttr> tilings =
        DepthwisePlan::get(fusion).getTilings(chip);
    tilings.truncate(std::min(tilings.size(), kMaxCandidates));
    return tilings;
  }

  int64_t getAlignment(FusionOp fusion, const KernelShape &shape,
                       TilingAttr tiling) const override {
    return DepthwisePlan::get(fusion).features;
  }

  StringRef findFault(FusionOp fusion, const KernelShape &shape,
                      TilingAttr tiling) const override {
    return DepthwisePlan::get(fusion).findFault(tiling);
  }

  std::optional<KernelCost> getWholeCost(FusionOp fusion,
                                         const Chip &chip) const override {
    return DepthwisePlan::get(fusion).getCost(fusion.getTilingAttr(), chip);
  }
};

} // namespace

const Family &hlogpu::getDepthwiseFamily() {
  static const DepthwiseFamily family;
  return family;
}
