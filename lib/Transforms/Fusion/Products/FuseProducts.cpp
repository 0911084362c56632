//===- FuseProducts.cpp - Forms kernels on the tensor cores ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ChainRewriter.h"
#include "Concatenations.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/KernelShape.h"
#include "HloGpu/Kernels/LibraryCost.h"
#include "HloGpu/Kernels/Traffic.h"
#include "HloGpu/Transforms/Fusion/Passes.h"
#include "HloGpu/Transforms/Utils/Functions.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "Producers.h"
#include "Ragged.h"
#include "StackedScores.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::hlogpu {
#define GEN_PASS_DEF_FUSEPRODUCTSPASS
#include "HloGpu/Transforms/Fusion/Passes.h.inc"
} // namespace mlir::hlogpu

using namespace mlir;
using namespace mlir::hlogpu;

/// A smaller intermediate costs less than a launch. In f32, where the tensor
/// cores gain less, it takes more.
static constexpr int64_t kMinScores = 1 << 15, kMinScoresInF32 = 1 << 17;

/// The same for the dense products that a ragged one would become.
static constexpr double kMinRaggedMultiplyAdds = 1 << 22,
                        kMinRaggedMultiplyAddsInF32 = 1 << 27;

/// The model of a library call knows no latency, and so flatters it on small
/// arrays. A kernel that keeps its largest array out of memory is forgiven up
/// to this many launches' time for not filling the chip.
static constexpr double kForgivenLaunches = 16;
/// It may also take this many times the lower bound on the library's time.
static constexpr double kMemorySlack = 1.25;

/// A lone product with less to copy stays with the library.
static constexpr double kMinStoredBytes = 1 << 20;
/// The same in f32, where the kernel's rate is half.
static constexpr double kMinStoredBytesInF32 = 16 << 20;

/// A vector times a matrix of this size is a product kernel, unless that takes
/// so many times as long as reading the matrix.
static constexpr int64_t kMinMatrixBytes = 4 << 20;
static constexpr double kVectorSlack = 2;

/// A product kernel is worth its epilogue from this size of the result on, and
/// below this share of the time of the library and of a kernel after it.
static constexpr int64_t kMinEpilogueBytes = 8 << 20;
static constexpr double kEpilogueGain = 0.8;

/// Returns the terms of each sum of a dot or a ragged one.
template <typename Op>
static double getTerms(Op product) {
  return llvm::product_of(
      pick(getShape(product.getLhs()), product.getDims().getLhsContracting()));
}

static double getCallSeconds(DotOp product, const Chip &chip) {
  return getLibrarySeconds(
      {.multiplyAdds = getTerms(product) * getNumElements(product),
       .allowsTensorCores = true},
      getElementType(product.getLhs()), getTraffic(product).getBytes(), chip);
}

static bool isVectorTimesMatrix(DotOp product, Value matrix) {
  return getNumElements(matrix) == getTerms(product) * getNumElements(product);
}

/// Returns a lower bound on the time of `chain` as library calls, with one
/// kernel before each that maps the scores.
static double getUnfusedSeconds(const ScoreChain &chain, const Chip &chip) {
  double seconds = 0;
  DenseSet<Value> mapped;
  for (const Consumer &consumer : chain.consumers) {
    if (auto product = dyn_cast<DotOp>(consumer.op)) {
      seconds += getCallSeconds(product, chip);
      mapped.insert(skipReshapes(consumer.getIntermediate()));
    }
  }
  for (DotOp scores : chain.scores)
    seconds += getCallSeconds(scores, chip);
  double bytes = getByteSize(DotOp(chain.scores.front()));
  for (Operation *op : chain.intermediate)
    for (Value operand : op->getOperands())
      if (!isa<DotOp>(op) && !chain.isIntermediate(operand))
        seconds += Producers().getBytesToRead(operand) / chip.bytesPerSecond;
  if (mapped.empty())
    seconds += chip.launchSeconds + bytes / chip.bytesPerSecond;
  for (Value value : mapped)
    if (!value.getDefiningOp<DotOp>())
      seconds += chip.launchSeconds +
                 (bytes + getByteSize(value)) / chip.bytesPerSecond;
  return seconds;
}

namespace {

struct FuseProductsPass : hlogpu::impl::FuseProductsPassBase<FuseProductsPass> {
  using Base::Base;
  void runOnOperation() override;

private:
  void fuseBlock(Block &block);
  void fuseChain(DotOp seed, DenseSet<Operation *> &visited);
  double getLoneLimit(DotOp product) const;
  void fuseOperands(DotOp product);
  void fuseEpilogue(DotOp product);
  void fuseRagged(RaggedDotOp op);
  void separateScores(Block &block);
  LogicalResult rewrite(const ScoreChain &chain, Location loc, double limit,
                        double forgiven = 0);

  Chip target;
  /// That of the present run.
  ProductTiler *tiler = nullptr;
  /// The products of the block that are still there.
  DenseSet<Operation *> products;
};

} // namespace

/// Replaces `chain` if its kernels take at most `limit`, not counting up to
/// `forgiven` of idle time in each.
LogicalResult FuseProductsPass::rewrite(const ScoreChain &chain, Location loc,
                                        double limit, double forgiven) {
  ChainRewriter rewriter(chain, *tiler);
  auto decline = [&](const Twine &reason) {
    reportDeclined(getArgument(), loc, reason);
    return failure();
  };
  if (StringRef reason; failed(rewriter.plan(reason)))
    return decline(reason);
  if (double seconds = rewriter.getSeconds(forgiven); !force && seconds > limit)
    return decline(llvm::formatv(
        "the kernels would take {0:f1} us, and the library {1:f1}",
        seconds * 1e6, limit * 1e6));
  size_t kernels = rewriter.getNumKernels();
  reportDone(getArgument(), loc,
             "fused into " + Twine(kernels) +
                 (kernels == 1 ? " kernel" : " kernels"));
  numKernels += kernels;
  rewriter.commit([&](Operation *op) { products.erase(op); });
  return success();
}

void FuseProductsPass::fuseChain(DotOp seed, DenseSet<Operation *> &visited) {
  StringRef reason;
  FailureOr<ScoreChain> chain = ScoreChain::find(seed, visited, reason);
  if (failed(chain))
    return reportDeclined(getArgument(), seed.getLoc(), reason);
  bool isLargest =
      getNumElements(seed) >
      std::max(getNumElements(seed.getLhs()), getNumElements(seed.getRhs()));
  (void)rewrite(*chain, seed.getLoc(),
                getUnfusedSeconds(*chain, target) *
                    (isLargest ? kMemorySlack : 1),
                isLargest ? kForgivenLaunches * target.launchSeconds : 0);
}

/// Returns the time that a kernel for `product` alone may take, or 0 if that
/// would gain nothing.
double FuseProductsPass::getLoneLimit(DotOp product) const {
  Value small = product.getLhs(), large = product.getRhs();
  if (getNumElements(small) > getNumElements(large))
    std::swap(small, large);
  if (getNumElements(small) == 0)
    return 0;
  bool isF32 = getElementType(large).isF32();
  double least = force ? 1 : isF32 ? kMinStoredBytesInF32 : kMinStoredBytes;
  Producers producers;
  double seconds = getCallSeconds(product, target), storing = 0;
  // As a reduction, a vector times a matrix leaves so many partial sums that
  // they need a launch of their own. Only a reduction fuses all its producers.
  if (isVectorTimesMatrix(product, large))
    return !isF32 && getByteSize(large) >= kMinMatrixBytes &&
                   producers.leavesNothingToStore(large)
               ? kVectorSlack * seconds
               : 0;
  for (Value operand : {small, large})
    if (double bytes = producers.getBytesToStore(operand); bytes >= least)
      storing += target.launchSeconds + bytes / target.bytesPerSecond;
  return storing > 0 ? storing + seconds : 0;
}

void FuseProductsPass::fuseOperands(DotOp product) {
  double limit = getLoneLimit(product);
  if (limit == 0)
    return;
  if (std::optional<ScoreChain> pair =
          strictProducts ? std::nullopt : ScoreChain::ofGatedPair(product)) {
    double other = getLoneLimit(cast<DotOp>(pair->consumers.back().op));
    if (other > 0 && succeeded(rewrite(*pair, product.getLoc(), limit + other)))
      return;
  }
  (void)rewrite(ScoreChain::of(product, /*widens=*/!strictProducts),
                product.getLoc(), limit);
}

/// The library leaves a ReLU and the like to a kernel of their own, unless they
/// fuse with their users. Where memory bounds the product, as in a 1 by 1
/// convolution, that pass takes about as long again.
void FuseProductsPass::fuseEpilogue(DotOp product) {
  if (strictProducts || getByteSize(product) < kMinEpilogueBytes)
    return;
  SmallVector<Operation *> ops =
      findEpilogue(product, /*widens=*/true, /*readsArrays=*/true);
  if (llvm::all_of(ops,
                   llvm::IsaPred<AddOp, ConvertOp, ReshapeOp, TransposeOp>) ||
      llvm::any_of(ops.back()->getUsers(), [](Operation *user) {
        return isFusible(user) && !isa<ConvolutionOp, DotOp>(user);
      }))
    return;
  double bytes = getByteSize(product) + getByteSize(ops.back()->getResult(0));
  Value previous = product;
  for (Operation *op : ops) {
    for (Value operand : op->getOperands())
      if (operand != previous)
        bytes += Producers().getBytesToRead(operand);
    previous = op->getResult(0);
  }
  // The kernel takes the product's place, and needs all that the ops read.
  product->moveBefore(ops.back());
  for (Operation *op : ArrayRef(ops).drop_back())
    op->moveBefore(ops.back());
  ScoreChain chain = ScoreChain::of(product, /*widens=*/true);
  chain.consumers.front().epilogue = ops;
  (void)rewrite(chain, product.getLoc(),
                kEpilogueGain *
                    (getCallSeconds(product, target) + target.launchSeconds +
                     bytes / target.bytesPerSecond));
}

void FuseProductsPass::fuseRagged(RaggedDotOp op) {
  Location loc = op.getLoc();
  double multiplyAdds = getTerms(op) * getNumElements(op);
  if (op.getMode() == RaggedDotOp::Mode::Free)
    multiplyAdds *= op.getNumGroups();
  bool isF32 = getElementType(op.getLhs()).isF32();
  if (multiplyAdds < (force   ? 1
                      : isF32 ? kMinRaggedMultiplyAddsInF32
                              : kMinRaggedMultiplyAdds))
    return reportDeclined(getArgument(), loc, "the product is small");
  if (StringRef reason; failed(fuseRaggedProduct(op, *tiler, reason)))
    return reportDeclined(getArgument(), loc, reason);
  reportDone(getArgument(), loc, "fused into 1 kernel");
  ++numKernels;
}

void FuseProductsPass::separateScores(Block &block) {
  auto joins = llvm::to_vector_of<Operation *>(block.getOps<ConcatenateOp>());
  DenseSet<Operation *> erased;
  for (Operation *op : joins)
    if (!erased.contains(op) &&
        (force || getNumElements(op->getResult(0)) >= kMinScores))
      separatePieces(cast<ConcatenateOp>(op),
                     [&](Operation *gone) { erased.insert(gone); });
}

void FuseProductsPass::fuseBlock(Block &block) {
  if (!strictProducts)
    separateScores(block);
  auto all = llvm::to_vector_of<Operation *>(block.getOps<DotOp>());
  products = DenseSet<Operation *>(llvm::from_range, all);

  // The largest array of a chain is its intermediate.
  SmallVector<Operation *> seeds =
      llvm::filter_to_vector(all, [&](Operation *op) {
        bool isF32 = getElementType(op->getOperand(0)).isF32();
        return canGiveScores(op) &&
               (force || getNumElements(op->getResult(0)) >=
                             (isF32 ? kMinScoresInF32 : kMinScores));
      });
  llvm::stable_sort(seeds, [](Operation *a, Operation *b) {
    return getNumElements(a->getResult(0)) > getNumElements(b->getResult(0));
  });
  DenseSet<Operation *> visited;
  for (Operation *seed : seeds) {
    if (!products.contains(seed) || visited.contains(seed))
      continue;
    if (strictProducts)
      reportDeclined(getArgument(), seed->getLoc(),
                     "strict-products forbids fusing the scores");
    else
      fuseChain(cast<DotOp>(seed), visited);
  }
  for (Operation *product : all) {
    if (products.contains(product))
      fuseEpilogue(cast<DotOp>(product));
    if (products.contains(product))
      fuseOperands(cast<DotOp>(product));
  }

  for (RaggedDotOp op : llvm::to_vector(block.getOps<RaggedDotOp>()))
    fuseRagged(op);
}

void FuseProductsPass::runOnOperation() {
  FailureOr<Chip> found = Chip::resolve(getOperation(), chip);
  if (failed(found))
    return signalPassFailure();
  target = *found;
  if (!target.hasWarpProducts())
    return markAllAnalysesPreserved();
  ProductTiler known(target);
  tiler = &known;
  (void)rewriteFunctions(getOperation(), [&](Operation *function) {
    if (!strictProducts)
      recomputeStackedScores(function, force ? 1 : kMinScores);
    for (Block *block : getStepBlocks(function))
      fuseBlock(*block);
    return success();
  });
}
