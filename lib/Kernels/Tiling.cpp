//===- Tiling.cpp - Chooses and checks tilings ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Tiling.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/CostModel.h"
#include "HloGpu/Kernels/Family.h"
#include "HloGpu/Kernels/Hardware.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// A thread's lanes hold at most this many ops' code between them.
static constexpr int64_t kMaxUnrolledOps = 4096;

/// Each element has its own code, so more than this would never compile.
static constexpr int64_t kMaxElementsPerThread = 1 << 16;
/// The model is rough, so a later candidate wins only below this share of the
/// best time so far.
static constexpr double kClearGain = 0.8;

int64_t hlogpu::chooseVector(FusionOp fusion) {
  int64_t narrowest = kVectorBytes, widest = 1;
  SmallVector<Value> arrays(fusion.getInputs());
  llvm::append_range(arrays, fusion.getResults());
  int64_t largest = 0;
  for (Value value : arrays)
    largest = std::max(largest, getNumElements(value));
  for (Value value : arrays) {
    // A much smaller array, such as a scale for each row, hardly counts.
    if (getTensorType(value).getRank() == 0 ||
        getNumElements(value) < largest / kWarpSize)
      continue;
    narrowest = std::min(narrowest, getByteWidth(getElementType(value)));
    widest = std::max(widest, getByteWidth(getElementType(value)));
  }
  return std::min(kVectorBytes / narrowest, kSectorBytes / widest);
}

int64_t hlogpu::limitCodeSize(FusionOp fusion, int64_t vector) {
  int64_t ops = llvm::count_if(fusion.getBody().front(), [](Operation &op) {
    return op.hasTrait<Pointwise>();
  });
  while (vector > 1 && ops * vector > kMaxUnrolledOps)
    vector /= 2;
  return vector;
}

double hlogpu::getExchangeOperations(ArrayRef<Operation *> reductions,
                                     int64_t group, int64_t stride,
                                     bool allNeedResult) {
  double inWarp = std::min(group, std::max<int64_t>(kWarpSize / stride, 1));
  double warps = group / inWarp, steps = std::log2(inWarp), operations = 0;
  if (warps > 1 && allNeedResult)
    steps += warps;
  for (Operation *op : reductions)
    operations +=
        steps * (getNumWords(op->getResults()) + getInstructionCount(op));
  return operations + (warps > 1 ? 8 : 0);
}

TilingAttr hlogpu::chooseTiling(FusionOp fusion, const KernelShape &shape,
                                const Chip &chip) {
  // A family that replaces another is the more special, and so the likelier.
  SmallVector<TilingAttr> candidates;
  for (const Family *family : Family::getAll())
    if (family->canReplace(fusion, shape))
      candidates.append(family->getCandidates(fusion, shape, chip));
  candidates.append(
      Family::get(shape.family).getCandidates(fusion, shape, chip));

  // The members of a pack fill the chip together, and share code if tiled
  // alike.
  TilingAttr best = candidates.front();
  if (candidates.size() == 1 || isa<PackOp>(fusion->getParentOp()))
    return best;

  PositionSpace space(fusion.getContext());
  auto price = [&](TilingAttr tiling) {
    return KernelModel(space, chip, fusion, shape, tiling).getCost().seconds;
  };
  double bestSeconds = price(best);
  for (TilingAttr tiling : llvm::drop_begin(candidates)) {
    if (bestSeconds * kClearGain < chip.launchSeconds ||
        !findTilingFault(fusion, shape, tiling).empty())
      continue;
    if (double seconds = price(tiling); seconds < kClearGain * bestSeconds)
      std::tie(best, bestSeconds) = std::pair(tiling, seconds);
  }
  return best;
}

std::string hlogpu::findTilingFault(FusionOp fusion, const KernelShape &shape,
                                    TilingAttr tiling) {
  const Family &family = Family::get(tiling.getFamily());
  if (tiling.getFamily() != shape.family && !family.canReplace(fusion, shape))
    return llvm::formatv(
        "the tiling is for a {0} kernel, but the fusion needs a {1} kernel",
        stringifyKernelFamily(tiling.getFamily()),
        stringifyKernelFamily(shape.family));
  if (!llvm::isPowerOf2_64(tiling.getThreads()) ||
      tiling.getThreads() < kWarpSize ||
      !llvm::isPowerOf2_64(tiling.getWidth()) ||
      tiling.getWidth() > tiling.getThreads())
    return "the tiling's threads and width must be powers of two, with whole "
           "warps and whole groups in a block";
  if (tiling.getVector() * tiling.getUnroll() > kMaxElementsPerThread)
    return llvm::formatv(
        "the tiling's vector times its unroll must be at most {0}",
        kMaxElementsPerThread);
  if (int64_t alignment = family.getAlignment(fusion, shape, tiling);
      alignment % tiling.getVector() != 0)
    return llvm::formatv("the tiling's vector, {0}, must divide {1}",
                         tiling.getVector(), alignment);
  return family.findFault(fusion, shape, tiling).str();
}

std::string hlogpu::findChipFault(FusionOp fusion, const Chip &chip) {
  StringRef missing = Family::get(fusion.getTilingAttr().getFamily())
                          .findMissingFeature(fusion, chip);
  if (missing.empty())
    return {};
  return llvm::formatv("the tiling needs {0}, but the chip is {1}", missing,
                       chip.name);
}

FailureOr<KernelShape> hlogpu::getKernelShape(FusionOp fusion) {
  StringRef reason;
  FailureOr<KernelShape> shape = classifyKernel(fusion, reason);
  if (failed(shape))
    return fusion.emitError("no kernel can compute this fusion: ")
           << reason << "; hlogpu-legalize-fusions splits it up";
  for (auto constant : fusion.getBody().getOps<ConstantOp>())
    if (!constant.isSplat() && getNumElements(constant) > 0)
      return constant.emitError("a fused constant must be a splat; "
                                "hlogpu-isolate-kernels moves others out");
  if (std::string missing = Family::get(shape->family).findMissingPass(fusion);
      !missing.empty())
    return getReturnedValues(fusion.getBody())[0].getDefiningOp()->emitError(
        missing);
  if (TilingAttr tiling = fusion.getTilingAttr())
    if (std::string fault = findTilingFault(fusion, *shape, tiling);
        !fault.empty())
      return fusion.emitError(fault);
  return shape;
}
