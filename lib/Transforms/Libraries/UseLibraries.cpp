//===- UseLibraries.cpp - The driver of hlogpu-use-libraries --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolution.h"
#include "HloGpu/Dialect/Decomposition.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/Chip.h"
#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Transforms/Libraries/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "Layer.h"
#include "Libraries.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_USELIBRARIESPASS
#include "HloGpu/Transforms/Libraries/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// Shorter sums are bound by writing their results, and had better fuse.
static constexpr int64_t kMinContraction = 5;

/// With fewer features in a group, tensor cores save less than they cost.
static constexpr int64_t kMinGroupFeatures = 4;

/// A transposed convolution with fewer output features leaves most of cuDNN's
/// tiles empty, unless its phases are features too.
static constexpr int64_t kMinTransposedFeatures = 16;

/// A depthwise window with fewer taps does not repay transposes of its arrays.
static constexpr int64_t kMinTransposedTaps = 16;

/// Writing an element of a patch and reading it again takes as long as this
/// many multiply-adds on the tensor cores.
static constexpr double kMultiplyAddsPerCopy = 320;

/// Each part of a convolution adds ops and launches.
static constexpr int64_t kMaxConvolutionParts = 64;

/// The first chips whose tensor cores take 8-bit floats.
static constexpr int kFloat8Capability = 89;

namespace {

/// How a dot or a convolution runs.
struct Choice {
  enum Way {
    Loop,
    Reduction,
    /// cuBLASLt. A convolution becomes dots, which are decided in turn.
    Matmul,
    Conv,
    Depthwise,
    /// A convolution without holes, which is decided in turn.
    Phases,
  } way;
  /// Why a loop is not a call of the library.
  StringRef obstacle = {};
  /// How many calls share the batch of a convolution.
  int64_t parts = 1;
};

struct UseLibrariesPass : hlogpu::impl::UseLibrariesPassBase<UseLibrariesPass> {
  using Base::Base;
  void runOnOperation() override;

private:
  UseLibrariesPassOptions getOptions() const {
    return {minMultiplyAdds, minPaddedReuse, maxPatchBytes, strictProducts,
            fastMath};
  }
  void convertProduct(RewriterBase &rewriter, Operation *product,
                      const Chip &chip);
  void convertProducts(RewriterBase &rewriter, Block &block, const Chip &chip);
};

} // namespace

static bool isProduct(Operation *op) { return isa<DotOp, ConvolutionOp>(op); }

static ProductSizes getSizes(Operation *product) {
  if (auto convolution = dyn_cast<ConvolutionOp>(product))
    return getProductSizes(convolution);
  DotShape dot(cast<DotOp>(product));
  return {dot.batch, dot.m, dot.n, dot.k};
}

static bool isSmall(Operation *product,
                    const UseLibrariesPassOptions &options) {
  return getSizes(product).getMultiplyAdds() <
         std::max<double>(options.minMultiplyAdds, 1);
}

static bool hasByteOperands(Operation *op) {
  return getElementType(op->getResult(0)).isInteger() &&
         llvm::all_of(op->getOperands(), [](Value operand) {
           return getElementType(operand).isInteger(8);
         });
}

/// Returns why `product` cannot go to the library as it is, if so.
static StringRef findObstacle(Operation *product,
                              const UseLibrariesPassOptions &options) {
  ProductSizes sizes = getSizes(product);
  if (isSmall(product, options))
    return "the product is small";
  if (sizes.m == 1 || sizes.n == 1 || sizes.k < kMinContraction)
    return "the product is memory-bound";
  // The margin leaves room for padding.
  if (!llvm::isInt<31>(std::max({sizes.batch, sizes.m, sizes.n, sizes.k})))
    return "a dimension is too long for the library";
  // The dots of such a convolution have an 8-bit form.
  if (!getMatmulTypes(product) &&
      !(isa<ConvolutionOp>(product) && hasByteOperands(product)))
    return "the library lacks the element type";
  return "";
}

/// Decides for a convolution that neither cuDNN nor a depthwise kernel runs.
static Choice choosePatches(ConvolutionOp op,
                            const UseLibrariesPassOptions &options) {
  if (isThinProduct(op))
    return {Choice::Reduction};
  if (StringRef obstacle = findObstacle(op, options); !obstacle.empty())
    return {Choice::Loop, obstacle};
  ProductSizes sizes = getSizes(op);
  if (sizes.n < kMinGroupFeatures)
    return {Choice::Loop, "a group has few output features"};
  int64_t batch = getShape(op)[op.getDims().getOutput().front()];
  double exampleBytes = sizes.getMultiplyAdds() / double(sizes.n * batch) *
                        double(getByteWidth(getElementType(op.getLhs())));
  auto examples = int64_t(double(options.maxPatchBytes) / exampleBytes);
  if (examples < 1 ||
      llvm::divideCeilSigned(batch, examples) > kMaxConvolutionParts)
    return {Choice::Loop, "im2col would take too much memory"};
  return {.way = Choice::Matmul,
          .parts = llvm::divideCeilSigned(batch, examples)};
}

/// Returns whether cuDNN has the types and the sizes of `op`, and would beat a
/// loop or a reduction.
static bool suitsCudnn(ConvolutionOp op, const Layer &layer) {
  std::optional<MatmulTypes> types = getMatmulTypes(op);
  if (!types || !isa<FloatType>(types->result) ||
      getSizes(op).k < kMinContraction)
    return false;
  Dims sizes = join({getShape(op.getLhs()), getShape(op.getRhs()), getShape(op),
                     layer.sizes});
  for (const WindowDimension &window : layer.window)
    sizes.append(
        {window.stride, window.windowDilation, window.low, window.high});
  if (!llvm::isInt<32>(*llvm::max_element(sizes)))
    return false;
  return std::max(layer.inputFeatures, layer.outputFeatures) >=
             kMinGroupFeatures ||
         hasHoles(op) ||
         (layer.kind == ConvKind::FilterGradient && !isThinProduct(op));
}

/// Returns whether the zeros with which cuDNN pads the input's features to
/// whole vectors would cost more than im2col does.
static bool prefersPatches(ConvolutionOp op, const Layer &layer) {
  int64_t bytes =
      layer.inputFeatures * getByteWidth(getMatmulTypes(op)->result);
  double waste = double(llvm::alignTo(bytes, kVectorBytes)) / double(bytes) - 1;
  return layer.kind != ConvKind::InputGradient && !layer.isSwapped &&
         waste * double(layer.outputFeatures) > kMultiplyAddsPerCopy;
}

static Choice chooseDepthwise(ConvolutionOp op, const Layer &layer) {
  if (layer.kind != ConvKind::FilterGradient && !hasHoles(op) &&
      !llvm::is_sorted(getSpatialInside(op.getDims().getInput())) &&
      llvm::product_of(op.getWindow().getSizes()) < kMinTransposedTaps)
    return {Choice::Loop, "transposes would cost more than the short window"};
  return {Choice::Depthwise};
}

static Choice choose(ConvolutionOp op, const UseLibrariesPassOptions &options) {
  if (isSmall(op, options))
    return choosePatches(op, options);
  std::optional<Layer> layer = Layer::get(op);
  if (layer && layer->isPointwise())
    return {Choice::Matmul};
  if (layer && suitsDepthwiseKernel(op, *layer))
    return chooseDepthwise(op, *layer);
  bool isForCudnn = layer && suitsCudnn(op, *layer);
  if (hasPhases(op) &&
      (!isForCudnn || (layer->kind == ConvKind::InputGradient &&
                       layer->inputFeatures < kMinTransposedFeatures)))
    return {Choice::Phases};
  Choice patches = choosePatches(op, options);
  if (!isForCudnn ||
      (patches.way == Choice::Matmul && prefersPatches(op, *layer)))
    return patches;
  return {Choice::Conv};
}

static Choice choose(Operation *product,
                     const UseLibrariesPassOptions &options) {
  if (auto convolution = dyn_cast<ConvolutionOp>(product))
    return choose(convolution, options);
  if (isThinProduct(product))
    return {Choice::Reduction};
  if (!isSmall(product, options) && hasInt8Form(cast<DotOp>(product)))
    return {Choice::Matmul};
  if (StringRef obstacle = findObstacle(product, options); !obstacle.empty())
    return {Choice::Loop, obstacle};
  return {Choice::Matmul};
}

bool hlogpu::runsWithFeaturesLast(ConvolutionOp op,
                                  const UseLibrariesPassOptions &options) {
  return choose(op, options).way > Choice::Reduction && Layer::get(op);
}

bool hlogpu::awaitsLibraries(Operation *op) {
  return isProduct(op) && !isSmall(op, {}) &&
         choose(op, {}).way != Choice::Loop;
}

bool hlogpu::isLibraryProduct(Operation *op) {
  return isProduct(op) && choose(op, {}).way > Choice::Reduction;
}

void UseLibrariesPass::convertProduct(RewriterBase &rewriter,
                                      Operation *product, const Chip &chip) {
  Choice choice = choose(product, getOptions());
  auto convolution = dyn_cast<ConvolutionOp>(product);
  auto report = [&](StringRef what) {
    remark::passed(product->getLoc(), getLibraryRemarkOptions("Convolution"))
        << what;
  };
  switch (choice.way) {
  case Choice::Loop:
    remark::missed(product->getLoc(), getLibraryRemarkOptions("Matmul"))
        << remark::reason("{0}", choice.obstacle);
    ++numLoops;
    return;
  case Choice::Reduction:
    ++numReductions;
    return convertToReduction(rewriter, product);
  case Choice::Matmul:
    if (convolution)
      for (DotOp dot : convertToDots(rewriter, convolution, choice.parts))
        convertProduct(rewriter, dot, chip);
    else if (hasInt8Form(cast<DotOp>(product)))
      convertToInt8Product(rewriter, cast<DotOp>(product));
    return;
  case Choice::Conv:
    report("the convolution is a call of cuDNN");
    ++numConvs;
    return convertToConv(rewriter, convolution, *Layer::get(convolution));
  case Choice::Depthwise:
    report("the convolution is a depthwise kernel");
    ++numDepthwise;
    return convertToDepthwiseKernel(rewriter, convolution,
                                    *Layer::get(convolution), chip);
  case Choice::Phases:
    report("rewritten as a sub-pixel convolution");
    return convertProduct(rewriter, splitIntoPhases(rewriter, convolution),
                          chip);
  }
}

void UseLibrariesPass::convertProducts(RewriterBase &rewriter, Block &block,
                                       const Chip &chip) {
  UseLibrariesPassOptions options = getOptions();
  for (RaggedDotOp op : llvm::to_vector(block.getOps<RaggedDotOp>()))
    if (failed(decomposeRaggedDot(rewriter, op)))
      signalPassFailure();
  for (DotOp op : llvm::to_vector(block.getOps<DotOp>()))
    dropRepeatedRows(rewriter, op);
  for (Operation *product :
       llvm::filter_to_vector(llvm::make_pointer_range(block), isProduct))
    convertProduct(rewriter, product, chip);

  // What is for the library is a dot of types that it has by now.
  SmallVector<DotOp> dots;
  for (DotOp dot : llvm::to_vector(block.getOps<DotOp>())) {
    if (!findObstacle(dot, options).empty())
      continue;
    if (chip.capability >= kFloat8Capability &&
        succeeded(convertToFloat8Matmul(rewriter, dot, strictProducts)))
      ++numMatmuls;
    else
      dots.push_back(dot);
  }
  for (DotOp dot : mergeProducts(rewriter, dots)) {
    convertToMatmul(rewriter, dot, minPaddedReuse);
    ++numMatmuls;
  }
}

/// Ops with regions stay, since their blocks may be yet to visit.
static void eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (isHloGpuOp(&op) && op.getNumRegions() == 0 && isOpTriviallyDead(&op))
      op.erase();
}

void UseLibrariesPass::runOnOperation() {
  FailureOr<Chip> chip = Chip::resolve(getOperation(), "");
  if (failed(chip))
    return signalPassFailure();
  IRRewriter rewriter(&getContext());
  rewriteStepBlocks(getOperation(), [&](Block &block) {
    convertProducts(rewriter, block, *chip);
    // Views that are now read in place must not count as users.
    eraseDeadOps(block);
    for (Operation &op : llvm::make_early_inc_range(block))
      foldIntoMatmul(rewriter, &op, strictProducts);
    for (MatmulOp matmul : block.getOps<MatmulOp>())
      foldActivation(rewriter, matmul, getOptions());
    for (AddOp op : llvm::make_early_inc_range(block.getOps<AddOp>()))
      foldIntoConv(rewriter, op, strictProducts);
    for (ConvOp conv : block.getOps<ConvOp>()) {
      foldActivation(rewriter, conv, getOptions());
      completeEpilogue(rewriter, conv);
    }
    eraseDeadOps(block);
  });
}
