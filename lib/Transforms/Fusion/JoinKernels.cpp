//===- JoinKernels.cpp - The two forms of horizontal fusion ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "JoinKernels.h"
#include "HloGpu/Transforms/Utils/Outlining.h"

#include "HloGpu/Dialect/Program.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;

static SmallVector<FusionOp> takeMembers(ArrayRef<Operation *> kernels) {
  SmallVector<FusionOp> members;
  for (Operation *kernel : kernels) {
    if (!isa<PackOp>(kernel)) {
      members.push_back(wrapInFusion(kernel));
      continue;
    }
    for (Operation *member : inlineBody(kernel))
      members.push_back(cast<FusionOp>(member));
  }
  return members;
}

static SmallVector<Value> getAllResults(ArrayRef<FusionOp> members) {
  SmallVector<Value> results;
  for (FusionOp member : members)
    llvm::append_range(results, member.getResults());
  return results;
}

void hlogpu::joinInPack(ArrayRef<Operation *> kernels, StepSequence &sequence) {
  SmallVector<FusionOp> members = takeMembers(kernels);
  SmallVector<Value> results = getAllResults(members);
  Location loc = members.front().getLoc();
  OpBuilder builder(loc.getContext());
  auto pack = PackOp::create(builder, loc, ValueRange(results).getTypes(),
                             ValueRange());
  for (auto [result, packed] : llvm::zip_equal(results, pack.getResults()))
    result.replaceAllUsesWith(packed);

  Block *body = builder.createBlock(&pack.getBody());
  IRMapping mapping;
  for (FusionOp member : members) {
    for (OpOperand &use : member->getOpOperands())
      use.set(capture(pack, use.get(), mapping));
    member->moveBefore(body, body->end());
  }
  ReturnOp::create(builder, loc, results);
  sequence.append(pack);
}

static RankedTensorType getFlatType(Value value) {
  return getTensorType(value).clone(ArrayRef<int64_t>{getNumElements(value)});
}

/// Copies the body of `member` into `joined`, and returns its results, flat.
static SmallVector<Value> copyFlattened(OpBuilder &builder, FusionOp member,
                                        FusionOp joined, IRMapping &mapping) {
  for (auto [argument, input] :
       llvm::zip_equal(member.getBody().getArguments(), member.getInputs()))
    mapping.map(argument, capture(joined, input, mapping));
  for (Operation &op : member.getBody().front().without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(
      getReturnedValues(member.getBody()), [&](Value result) -> Value {
        return ReshapeOp::create(builder, member.getLoc(), getFlatType(result),
                                 mapping.lookup(result));
      });
}

/// Replaces each of `pieces` with its slice of their concatenation.
static void passThroughConcatenation(OpBuilder &builder,
                                     ArrayRef<Value *> pieces) {
  auto inputs = llvm::to_vector_of<Value>(llvm::make_pointee_range(pieces));
  Value whole = ConcatenateOp::create(builder, inputs.front().getLoc(), inputs,
                                      /*dimension=*/0);
  int64_t start = 0;
  for (Value *piece : pieces) {
    int64_t limit = start + getNumElements(*piece);
    *piece = SliceOp::create(builder, piece->getLoc(), whole, ArrayRef(start),
                             ArrayRef(limit), ArrayRef<int64_t>{1});
    start = limit;
  }
}

void hlogpu::joinByConcatenation(ArrayRef<Operation *> kernels,
                                 StepSequence &sequence) {
  SmallVector<FusionOp> members = takeMembers(kernels);
  SmallVector<Value> results = getAllResults(members);
  Location loc = members.front().getLoc();
  OpBuilder builder(loc.getContext());
  auto joined = FusionOp::create(
      builder, loc,
      llvm::to_vector_of<Type>(llvm::map_range(results, getFlatType)),
      ValueRange(), /*tiling=*/TilingAttr());

  builder.createBlock(&joined.getBody());
  IRMapping mapping;
  SmallVector<Value> flat;
  for (FusionOp member : members)
    flat.append(copyFlattened(builder, member, joined, mapping));
  size_t resultsEach = members.front().getNumResults();
  for (size_t first = 0; first < resultsEach; ++first) {
    SmallVector<Value *> pieces;
    for (size_t i = first; i < flat.size(); i += resultsEach)
      pieces.push_back(&flat[i]);
    passThroughConcatenation(builder, pieces);
  }
  ReturnOp::create(builder, loc, flat);
  sequence.append(joined);

  builder.clearInsertionPoint();
  for (auto [result, slice] : llvm::zip_equal(results, joined.getResults())) {
    auto reshape =
        ReshapeOp::create(builder, result.getLoc(), result.getType(), slice);
    result.replaceAllUsesWith(reshape);
    sequence.append(reshape);
  }
}
