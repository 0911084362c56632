//===- Merging.cpp - Products that share an operand -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// `x * a` and `x * b` are slices of `x * [a b]`. That reads `x` once and fills
// the GPU better, for the price of copying `a` and `b`.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "Libraries.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

class ProductMerger {
public:
  ProductMerger(RewriterBase &rewriter, ArrayRef<DotOp> dots);

  /// Merges the dots that agree in their operand `shared`.
  void mergeOn(unsigned shared);

  SmallVector<DotOp> takeDots() { return std::move(dots); }

private:
  bool isDefinedBefore(Value value, Operation *op) const;
  bool canBeReadyBefore(Value value, Operation *op) const;
  DotOp merge(ArrayRef<DotOp> group, unsigned shared);

  RewriterBase &rewriter;
  SmallVector<DotOp> dots;
  /// The order of the block. A merged dot has the place of its first part.
  DenseMap<Operation *, size_t> places;
};

} // namespace

ProductMerger::ProductMerger(RewriterBase &rewriter, ArrayRef<DotOp> dots)
    : rewriter(rewriter), dots(dots) {
  for (auto [place, op] : llvm::enumerate(*dots.front()->getBlock()))
    places[&op] = place;
}

bool ProductMerger::isDefinedBefore(Value value, Operation *op) const {
  if (isa<BlockArgument>(value) || value.getParentBlock() != op->getBlock())
    return true;
  auto place = places.find(value.getDefiningOp());
  return place != places.end() && place->second < places.at(op);
}

/// JAX converts or transposes a weight just before its product.
bool ProductMerger::canBeReadyBefore(Value value, Operation *op) const {
  Operation *producer = value.getDefiningOp();
  return isDefinedBefore(value, op) ||
         (isa<ConvertOp, TransposeOp, ReshapeOp>(producer) &&
          isDefinedBefore(producer->getOperand(0), op));
}

/// Returns the operand of `op` that is not the `shared` one.
static DotOperand getOwnOperand(DotOp op, unsigned shared) {
  DotShape shape(op);
  return shared == 0 ? shape.rhs : shape.lhs;
}

static bool savesTraffic(ArrayRef<DotOp> group, unsigned shared) {
  int64_t copied = 0;
  for (DotOp dot : group)
    copied += getByteSize(dot->getOperand(1 - shared));
  int64_t sharedBytes = getByteSize(group.front()->getOperand(shared));
  return double(group.size() - 1) * double(sharedBytes) > 2.0 * double(copied);
}

DotOp ProductMerger::merge(ArrayRef<DotOp> group, unsigned shared) {
  DotOp first = group.front();
  rewriter.setInsertionPoint(first);
  ArrayBuilder builder(rewriter, first.getLoc());
  SmallVector<Value> parts;
  for (DotOp dot : group) {
    Value part = dot->getOperand(1 - shared);
    parts.push_back(isDefinedBefore(part, first)
                        ? part
                        : rewriter.clone(*part.getDefiningOp())->getResult(0));
  }
  DotOperand own = getOwnOperand(first, shared);
  Value joined = builder.concatenate(parts, own.free.front());

  Dims shape(getShape(first));
  int64_t dim = shared == 0 ? shape.size() - 1 : own.batch.size();
  shape[dim] = getShape(joined)[own.free.front()];
  auto merged = cast<DotOp>(rewriter.clone(*first));
  merged->setOperand(1 - shared, joined);
  merged.getResult().setType(first.getType().clone(shape));
  size_t place = places.at(first);
  places[merged] = place;

  int64_t start = 0;
  for (DotOp dot : group) {
    int64_t size = getShape(dot)[dim];
    rewriter.replaceAllUsesWith(dot,
                                builder.sliceAlong(merged, dim, start, size));
    start += size;
  }
  remark::passed(first.getLoc(), getLibraryRemarkOptions("Merging"))
      << remark::add("merged {0} matmuls that share an operand", group.size());
  return merged;
}

void ProductMerger::mergeOn(unsigned shared) {
  using Key = std::tuple<Value, Attribute, Type, Type, unsigned>;
  llvm::MapVector<Key, SmallVector<DotOp>> groups;
  for (DotOp dot : dots) {
    DotOperand own = getOwnOperand(dot, shared);
    if (own.free.size() == 1)
      groups[{dot->getOperand(shared), dot.getDims(), getElementType(dot),
              getElementType(own.value), unsigned(dot.getPrecision())}]
          .push_back(dot);
  }

  DenseMap<Operation *, DotOp> replacements;
  for (SmallVector<DotOp> &group : llvm::make_second_range(groups)) {
    // The merged dot takes the place of the first.
    llvm::erase_if(group, [&, first = group.front()](DotOp dot) {
      return dot != first &&
             !canBeReadyBefore(dot->getOperand(1 - shared), first);
    });
    if (!savesTraffic(group, shared))
      continue;
    for (DotOp dot : group)
      replacements[dot] = nullptr;
    replacements[group.front()] = merge(group, shared);
  }
  for (DotOp &dot : dots)
    dot = replacements.lookup_or(dot, dot);
  llvm::erase(dots, DotOp());
}

SmallVector<DotOp> hlogpu::mergeProducts(RewriterBase &rewriter,
                                         ArrayRef<DotOp> dots) {
  if (dots.size() < 2)
    return SmallVector<DotOp>(dots);
  ProductMerger merger(rewriter, dots);
  merger.mergeOn(/*shared=*/0);
  merger.mergeOn(/*shared=*/1);
  return merger.takeDots();
}
