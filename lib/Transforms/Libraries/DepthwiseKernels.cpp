//===- DepthwiseKernels.cpp - Depthwise convolutions as fusions -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Depthwise/Depthwise.h"
#include "HloGpu/Transforms/Utils/Outlining.h"
#include "Layer.h"
#include "Libraries.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// With fewer features, neighbouring threads would not share their sectors.
static constexpr int64_t kMinFeatures = 8;

/// Each result of a thread has its own copy of the epilogue.
static constexpr size_t kMaxEpilogueOps = 24;

/// A partial sum of fewer terms would cost more than they do.
static constexpr int64_t kMinBlockTerms = 64;
/// The features that a thread of a gradient is expected to take.
static constexpr int64_t kLikelyVector = 4;

bool hlogpu::suitsDepthwiseKernel(ConvolutionOp op, const Layer &layer) {
  bool isFilter = layer.kind == ConvKind::FilterGradient;
  int64_t summedFeatures = layer.kind == ConvKind::InputGradient
                               ? layer.outputFeatures
                               : layer.inputFeatures;
  return summedFeatures == 1 && layer.groups >= kMinFeatures &&
         DepthwisePlan::hasTypes(op) &&
         (isFilter || op.getWindow().getDimensions().back().baseDilation <=
                          DepthwisePlan::kMaxTile / 2);
}

/// Returns `product`, and the pointwise ops that make a single array of it
/// which is no larger, in order.
static SmallVector<Operation *> findEpilogue(Operation *product) {
  SetVector<Operation *> ops;
  SmallPtrSet<Operation *, 4> users(llvm::from_range, product->getUsers());
  ops.insert(product);
  size_t complete = 1;
  auto isAtHand = [&](Value value) {
    Operation *op = value.getDefiningOp();
    return ops.contains(op) || isSplatConstant(op) ||
           isa_and_present<BroadcastOp>(op) || isStoredAnyway(value);
  };
  while (!users.empty() && ops.size() <= kMaxEpilogueOps &&
         llvm::all_of(users, [&](Operation *user) {
           return user->getBlock() == product->getBlock();
         })) {
    Operation *next = *llvm::min_element(users, [](Operation *a, Operation *b) {
      return a->isBeforeInBlock(b);
    });
    if (!next->hasTrait<Pointwise>() || hasControlDependencies(next) ||
        !llvm::all_of(next->getOperands(), isAtHand))
      break;
    ops.insert(next);
    users.erase(next);
    if (users.empty() &&
        getByteSize(next->getResult(0)) <= getByteSize(product->getResult(0)))
      complete = ops.size();
    users.insert_range(next->getUsers());
  }
  return SmallVector<Operation *>(ops.getArrayRef().take_front(complete));
}

/// Replaces `ops` with a tiled fusion, which gives the result of the last.
static Value outlineKernel(RewriterBase &rewriter, ArrayRef<Operation *> ops,
                           const Chip &chip) {
  SetVector<Operation *> body;
  for (Operation *op : ops.drop_front())
    for (Value operand : op->getOperands())
      if (Operation *producer = operand.getDefiningOp();
          (isSplatConstant(producer) ||
           isa_and_present<BroadcastOp>(producer)) &&
          !llvm::is_contained(ops.front()->getOperands(), operand))
        body.insert(producer);
  body.insert_range(ops);
  rewriter.setInsertionPoint(ops.back());
  FusionOp fusion =
      createFusion(rewriter, body.getArrayRef(), ops.back()->getResults());
  fusion.setTilingAttr(DepthwisePlan::get(fusion).getTilings(chip).front());
  rewriter.replaceAllOpUsesWith(ops.back(), fusion);
  for (Operation *op : llvm::reverse(ops))
    rewriter.eraseOp(op);
  rewriter.setInsertionPointAfter(fusion);
  return fusion.getResult(0);
}

/// Returns the sizes of blocks that cut `gradient` into enough parts to fill
/// the chip. They keep the minor dimensions whole where they can.
static Dims chooseBlock(ArrayRef<int64_t> gradient, const Layer &layer,
                        const Chip &chip) {
  int64_t threads = llvm::divideCeilSigned(gradient.back(), kLikelyVector);
  for (const WindowDimension &window : ArrayRef(layer.window).drop_back())
    threads *= window.size;
  Dims block(gradient.drop_back());
  int64_t wanted =
      std::max<int64_t>(std::min(chip.getResidentThreads() / 2 / threads,
                                 llvm::product_of(block) / kMinBlockTerms),
                        1);
  for (int64_t &size : block) {
    int64_t parts = std::min(size, wanted);
    size = llvm::divideCeilSigned(size, parts);
    wanted = llvm::divideNearest(wanted, parts);
  }
  return block;
}

static Value buildFilterGradient(RewriterBase &rewriter, ConvolutionOp op,
                                 const Layer &layer, Value input,
                                 Value gradient, const Chip &chip) {
  ArrayBuilder builder(rewriter, op.getLoc());
  auto window = WindowAttr::get(op.getContext(), layer.window);
  Dims block = chooseBlock(getShape(gradient), layer, chip);
  Type type = getSumType(getElementType(op));
  Operation *parts = builder.create<DepthwiseGradientOp>(
      RankedTensorType::get(
          DepthwiseGradientOp::inferShape(getShape(gradient), window, block),
          type),
      input, gradient, window, block);
  Value kernel = outlineKernel(rewriter, parts, chip);
  Value sum = buildSums(builder, kernel, getAllDims(block.size())).front();
  int64_t rank = std::ssize(layer.window);
  sum =
      builder.reshape(builder.convert(sum, getElementType(op)),
                      join({window.getSizes(), 1, getShape(gradient).back()}));
  return builder.transpose(sum, join({rank + 1, getAllDims(rank + 1)}));
}

void hlogpu::convertToDepthwiseKernel(RewriterBase &rewriter, ConvolutionOp op,
                                      const Layer &layer, const Chip &chip) {
  if (layer.kind == ConvKind::FilterGradient)
    return replaceFilterGradient(rewriter, op, layer, [&](Value x, Value dy) {
      return buildFilterGradient(rewriter, op, layer, x, dy, chip);
    });

  op = moveFeaturesLast(rewriter, op, layer);
  rewriter.setInsertionPoint(op);
  ArrayBuilder builder(rewriter, op.getLoc());
  ConvDimsAttr dims = op.getDims();
  ArrayRef<int64_t> roles = dims.getKernel();
  Dims order = join({roles.drop_front(2), roles[1], roles[0]});
  bool backwards = layer.kind == ConvKind::InputGradient;
  op.getRhsMutable().assign(
      builder.transpose(getKernel(builder, op, backwards), order));
  op.setReversed(getAllDims(backwards ? layer.window.size() : 0));
  op.setDimsAttr(ConvDimsAttr::get(op.getContext(), dims.getInput(),
                                   getPositions(roles, order),
                                   dims.getOutput()));
  outlineKernel(rewriter, findEpilogue(op), chip);
}
