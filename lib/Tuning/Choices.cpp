//===- Choices.cpp - What tuning can change in a step ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Choices.h"

#include "HloGpu/Kernels/Hardware.h"
#include "HloGpu/Kernels/Product/Product.h"
#include "HloGpu/Kernels/Tiling.h"
#include "mlir/AsmParser/AsmParser.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <map>

using namespace mlir;
using namespace mlir::hlogpu;

/// The model cannot tell apart times that are closer than this factor.
static constexpr double kModelResolution = 1.1;
/// No field of a tiling may be larger.
static constexpr int64_t kMaxField = kMaxThreadsPerBlock;

static constexpr StringLiteral kAlgorithmPrefix = "algorithm ",
                               kTilingPrefix = "tiling ",
                               kTilingMnemonic = "#hlogpu.tiling";

Attribute hlogpu::getChoice(Operation *step) {
  if (auto fusion = dyn_cast<FusionOp>(step))
    return fusion.getTilingAttr();
  if (auto call = dyn_cast<LibraryCallOpInterface>(step))
    if (std::optional<int64_t> rank = call.getAlgorithmRank())
      return Builder(step).getI64IntegerAttr(*rank);
  return {};
}

void hlogpu::setChoice(Operation *step, Attribute choice) {
  if (auto rank = dyn_cast<IntegerAttr>(choice))
    return cast<LibraryCallOpInterface>(step).setAlgorithmRank(rank.getInt());
  cast<FusionOp>(step).setTilingAttr(cast<TilingAttr>(choice));
}

std::string hlogpu::printChoice(Attribute choice) {
  if (auto rank = dyn_cast<IntegerAttr>(choice))
    return (kAlgorithmPrefix + Twine(rank.getInt())).str();
  std::string text = llvm::formatv("{0}", choice);
  return (kTilingPrefix + StringRef(text).substr(kTilingMnemonic.size())).str();
}

Attribute hlogpu::parseChoice(StringRef text, MLIRContext *context) {
  if (text.consume_front(kTilingPrefix))
    return dyn_cast_if_present<TilingAttr>(
        parseAttribute((kTilingMnemonic + text).str(), context));
  int32_t rank = 0;
  if (!text.consume_front(kAlgorithmPrefix) || text.getAsInteger(10, rank) ||
      rank < 0)
    return {};
  return Builder(context).getI64IntegerAttr(rank);
}

namespace {
enum Field { Threads, Vector, Width, Unroll, Depth, Stages };
} // namespace

/// Returns the fields that tuning varies. A family has none if random operands
/// would break what its kernels rely on, or say little about their time.
static SmallVector<Field> getFreeFields(KernelFamily family) {
  switch (family) {
  case KernelFamily::Loop:
  case KernelFamily::Depthwise:
    return {Threads, Vector, Unroll};
  case KernelFamily::Transpose:
    return {Threads, Vector, Width};
  case KernelFamily::Row:
  case KernelFamily::Column:
  case KernelFamily::Scan:
    return {Threads, Vector, Width, Unroll};
  case KernelFamily::Product:
    return {Threads, Vector, Width, Unroll, Depth, Stages};
  default:
    return {};
  }
}

static bool isProduct(TilingAttr tiling) {
  return tiling.getFamily() == KernelFamily::Product;
}

/// Returns whether indices or lengths among the inputs decide which memory
/// `fusion` reads, or how many tiles it skips.
static bool dependsOnIndices(FusionOp fusion) {
  if (llvm::any_of(fusion.getBody().front(),
                   llvm::IsaPred<GatherOp, RaggedDotOp>))
    return true;
  auto holdsIndices = [](Value input) {
    Type type = getElementType(input);
    return type.isInteger(32) || type.isInteger(64);
  };
  return isProduct(fusion.getTilingAttr()) &&
         llvm::any_of(fusion.getInputs(), holdsIndices) &&
         MaskAnalysis::get(ProductPlan::get(fusion));
}

StringRef hlogpu::findWhyUntuned(Operation *step) {
  if (isa<PackOp>(step))
    return "the kernels of a horizontal fusion share their block size and code";
  auto fusion = dyn_cast<FusionOp>(step);
  if (fusion && (getFreeFields(fusion.getTilingAttr().getFamily()).empty() ||
                 dependsOnIndices(fusion)))
    return "its time depends on the data, so random inputs cannot measure it";
  return {};
}

static std::string findFault(FusionOp fusion, const KernelShape &shape,
                             TilingAttr tiling, const Chip &chip) {
  if (std::string fault = findTilingFault(fusion, shape, tiling);
      !fault.empty())
    return fault;
  if (tiling.getGroup() > 1 && !hasWarpGroupProducts(chip))
    return "the tiling needs sm_90";
  if (isProduct(tiling) &&
      ProductTiles(ProductPlan::get(fusion), tiling).getSharedBytes() >
          chip.sharedBytesPerBlock)
    return "the tiling needs more shared memory than the chip has";
  return {};
}

std::string hlogpu::findChoiceFault(Operation *step, Attribute choice,
                                    const Chip &chip) {
  if (choice.getTypeID() != getChoice(step).getTypeID())
    return "it is for another kind of step";
  auto fusion = dyn_cast<FusionOp>(step);
  return fusion ? findFault(fusion, *getKernelShape(fusion),
                            cast<TilingAttr>(choice), chip)
                : "";
}

/// Returns `start`, and the tilings in which any of its free fields are one
/// notch up or down. Those that differ in fewer come first.
static SmallVector<TilingAttr> getNeighbours(TilingAttr start,
                                             int64_t maxVector) {
  struct Point {
    std::array<int64_t, 6> fields;
    int distance = 0;
  };
  SmallVector<Point> points = {
      {{start.getThreads(), start.getVector(), start.getWidth(),
        start.getUnroll(), start.getDepth(), start.getStages()}}};
  for (Field field : getFreeFields(start.getFamily())) {
    int64_t value = points.front().fields[field];
    int64_t most = field == Vector ? std::max(maxVector, value) : kMaxField;
    size_t count = points.size();
    for (int64_t other : field == Stages ? std::array{value + 1, value - 1}
                                         : std::array{value * 2, value / 2}) {
      for (size_t i = 0; other >= 1 && other <= most && i < count; ++i) {
        Point point = {points[i].fields, points[i].distance + 1};
        point.fields[field] = other;
        points.push_back(point);
      }
    }
  }
  std::multimap<int, TilingAttr> byDistance;
  for (const Point &point : points) {
    auto [threads, vector, width, unroll, depth, stages] = point.fields;
    byDistance.emplace(point.distance,
                       TilingAttr::get(start.getContext(), start.getFamily(),
                                       threads, vector, width, unroll, depth,
                                       stages, start.getGroup()));
  }
  return llvm::to_vector(llvm::make_second_range(byDistance));
}

/// Returns the other valid tilings near that of `fusion`, the best by the cost
/// model first. Of those that the model cannot tell apart, the nearest lead.
static SmallVector<TilingAttr> rankTilings(FusionOp fusion, const Chip &chip) {
  TilingAttr present = fusion.getTilingAttr();
  KernelShape shape = *getKernelShape(fusion);
  SetVector<TilingAttr> tilings;
  for (const Family *family : Family::getAll())
    if (family == &Family::get(shape.family) ||
        family->canReplace(fusion, shape))
      tilings.insert_range(family->getCandidates(fusion, shape, chip));
  tilings.insert_range(getNeighbours(
      present, isProduct(present)
                   ? kMaxField
                   : limitCodeSize(fusion, chooseVector(fusion))));

  PositionSpace space(fusion.getContext());
  double presentSeconds = getKernelCost(space, fusion, chip)->seconds;
  std::multimap<long, TilingAttr> ranked;
  for (TilingAttr tiling : tilings) {
    if (tiling == present || getFreeFields(tiling.getFamily()).empty() ||
        !findFault(fusion, shape, tiling, chip).empty())
      continue;
    fusion.setTilingAttr(tiling);
    KernelCost cost = *getKernelCost(space, fusion, chip);
    fusion.setTilingAttr(present);
    if (cost.registers <= kMaxThreadRegisters)
      ranked.emplace(std::lround(std::log(cost.seconds / presentSeconds) /
                                 std::log(kModelResolution)),
                     tiling);
  }
  return llvm::to_vector(llvm::make_second_range(ranked));
}

/// Returns the model's choice for a product kernel with the other kind of
/// tensor-core instructions, or null.
static TilingAttr findRivalTiling(FusionOp fusion, const Chip &chip) {
  TilingAttr present = fusion.getTilingAttr();
  if (!isProduct(present) || !hasWarpGroupProducts(chip))
    return {};
  ProductPlan plan = ProductPlan::get(fusion);
  return ProductModel(plan, chip)
      .chooseTiling(present.getGroup() == 1 ? kWarpGroup : 1);
}

SmallVector<Attribute> hlogpu::findCandidates(Operation *step, const Chip &chip,
                                              size_t count) {
  SetVector<Attribute> candidates;
  candidates.insert(getChoice(step));
  if (auto fusion = dyn_cast<FusionOp>(step)) {
    if (TilingAttr rival = findRivalTiling(fusion, chip))
      candidates.insert(rival);
    candidates.insert_range(rankTilings(fusion, chip));
  } else {
    for (size_t rank = 0; rank < count; ++rank)
      candidates.insert(Builder(step).getI64IntegerAttr(rank));
  }
  return llvm::to_vector(candidates.getArrayRef().take_front(count));
}
