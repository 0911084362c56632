//===- ElementEmitter.cpp - Code for elements of fused ops ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ElementEmitter.h"

#include "HloGpu/Kernels/KernelShape.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/ProgramStack.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// MLIR walks regions by recursion, so they cannot nest without bound.
static constexpr int64_t kMaxNesting = 10000;

/// With fewer lanes, a reciprocal costs more than it saves.
static constexpr int64_t kMinSharingLanes = 4;

/// `emit` moves to a new stack after this many levels.
static constexpr int64_t kLevelsPerStack = 256;
static constexpr unsigned kStackBytes = 8 << 20;

Values hlogpu::join(ArrayRef<Values> tuples) {
  Values values;
  for (const Values &tuple : tuples)
    values.append(tuple);
  return values;
}

SmallVector<Values> hlogpu::split(ValueRange values, size_t count) {
  size_t size = count ? values.size() / count : 0;
  SmallVector<Values> tuples;
  for (size_t i : llvm::seq(count))
    tuples.emplace_back(values.slice(i * size, size));
  return tuples;
}

//===----------------------------------------------------------------------===//
// Traversal
//===----------------------------------------------------------------------===//

/// Returns the first operands of `op`, which it reads once for each element,
/// unconditionally. Any other operand is emitted by recursion.
static MutableArrayRef<OpOperand> getPlainOperands(Operation *op) {
  if (!op || isa<PadOp, ConcatenateOp, BitcastConvertOp, ReduceOp,
                 ReduceWindowOp, DotOp, ConvolutionOp, DepthwiseGradientOp>(op))
    return {};
  return op->hasTrait<Pointwise>() ? op->getOpOperands()
                                   : op->getOpOperands().take_front();
}

static LogicalResult checkRegions(Operation *op) {
  WalkResult result = op->walk([&](Operation *inner) {
    if (inner == op || isa<ReturnOp>(inner) || ScalarEmitter::canEmit(inner))
      return WalkResult::advance();
    emitError(inner->getLoc())
        << "'" << inner->getName() << "' has no kernel code in a region of '"
        << inner->getParentOp()->getName()
        << "', which may hold only pointwise ops on scalars";
    return WalkResult::interrupt();
  });
  return failure(result.wasInterrupted());
}

LogicalResult ElementEmitter::checkOps(FusionOp fusion) {
  DenseMap<Operation *, int64_t> depths;
  for (Operation *op : getFusedOps(fusion)) {
    // The recurrence family has checked what its loops hold.
    if (!isa<WhileOp>(op) && failed(checkRegions(op)))
      return failure();
    int64_t depth = 0;
    for (OpOperand &use : op->getOpOperands()) {
      bool nests = use.getOperandNumber() >= getPlainOperands(op).size();
      depth = std::max(depth, depths.lookup(use.get().getDefiningOp()) + nests);
    }
    if (depth > kMaxNesting)
      return fusion.emitError("the kernel would nest more than ")
             << kMaxNesting
             << " branches, loops and index lookups; make the fusion smaller";
    depths[op] = depth;
  }
  return success();
}

void ElementEmitter::setSource(Value tensor, Source source) {
  if (source)
    sources[tensor] = std::move(source);
  else
    sources.erase(tensor);
}

void ElementEmitter::forget() {
  elements.clear();
  indices.forget();
  memory.separateLoads();
}

Positions ElementEmitter::getMissing(Value tensor,
                                     ArrayRef<AffineExpr> positions) {
  Positions missing;
  for (AffineExpr position : positions)
    if (!builder.isVisible(elements.lookup({tensor, position})) &&
        !llvm::is_contained(missing, position))
      missing.push_back(position);
  return missing;
}

SmallVector<Access>
ElementEmitter::getAccesses(OpOperand &use, ArrayRef<AffineExpr> positions) {
  return llvm::map_to_vector(positions, [&](AffineExpr position) {
    return space.getAccess(use, position);
  });
}

Positions ElementEmitter::getPositions(OpOperand &use,
                                       ArrayRef<AffineExpr> positions) {
  Positions read;
  for (AffineExpr position : positions)
    read.push_back(space.getAccess(use, position).position);
  return read;
}

Values ElementEmitter::emit(Value tensor, ArrayRef<AffineExpr> positions) {
  // An explicit stack, since a chain of ops can be of any length.
  struct Request {
    Value tensor;
    Positions positions;
    bool expanded = false;
  };
  SmallVector<Request, 1> stack = {{tensor, Positions(positions)}};
  while (!stack.empty()) {
    Request request = stack.pop_back_val();
    Positions missing = getMissing(request.tensor, request.positions);
    if (missing.empty())
      continue;
    if (request.expanded || sources.contains(request.tensor)) {
      computeNested(request.tensor, missing);
      continue;
    }
    stack.push_back({request.tensor, missing, /*expanded=*/true});
    for (OpOperand &use :
         llvm::reverse(getPlainOperands(request.tensor.getDefiningOp())))
      stack.push_back({use.get(), getPositions(use, missing)});
  }

  Values found;
  for (AffineExpr position : positions)
    found.push_back(elements.at({tensor, position}));
  return found;
}

Values ElementEmitter::emitEach(ValueRange tensors, AffineExpr position) {
  return emitTuples(tensors, position).front();
}

ElementEmitter::Tuples
ElementEmitter::emitTuples(ValueRange tensors, ArrayRef<AffineExpr> positions) {
  Tuples tuples(positions.size());
  for (Value tensor : tensors)
    for (auto [tuple, element] :
         llvm::zip_equal(tuples, emit(tensor, positions)))
      tuple.push_back(element);
  return tuples;
}

void ElementEmitter::computeNested(Value tensor,
                                   ArrayRef<AffineExpr> positions) {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting % kLevelsPerStack != 0)
    return compute(tensor, positions);
  llvm::runOnNewStack(kStackBytes, [&] { compute(tensor, positions); });
}

void ElementEmitter::compute(Value tensor, ArrayRef<AffineExpr> positions) {
  if (Value only = elements.lookup({tensor, AffineExpr()})) {
    for (AffineExpr position : positions)
      bind(tensor, position, only);
    return;
  }
  if (Source source = sources.lookup(tensor)) {
    for (AffineExpr position : positions)
      bind(tensor, position, source(position));
    return;
  }
  if (auto input = dyn_cast<BlockArgument>(tensor)) {
    unsigned buffer = member.inputBuffers[input.getArgNumber()];
    for (AffineExpr position : positions)
      bind(tensor, position,
           memory.emitLoad(buffer, getElementType(tensor), position));
    return;
  }

  Operation *op = tensor.getDefiningOp();
  Location outer = builder.getLoc();
  builder.setLoc(op->getLoc());
  for (auto [position, tuple] :
       llvm::zip_equal(positions, computeOp(op, positions)))
    bindResults(op, position, tuple);
  builder.setLoc(outer);
}

ElementEmitter::Tuples
ElementEmitter::computeOp(Operation *op, ArrayRef<AffineExpr> positions) {
  if (op->hasTrait<Pointwise>())
    return emitPointwise(op, positions);
  return TypeSwitch<Operation *, Tuples>(op)
      .Case([&](ConstantOp constant) {
        return Tuples(positions.size(),
                      {scalars.emitConstant(constant.getElements())});
      })
      .Case([&](IotaOp iota) { return emitIota(iota, positions); })
      .Case([&](BitcastConvertOp cast) { return emitBitcast(cast, positions); })
      .Case([&](PadOp pad) {
        return emitOverlay(pad.getOperandMutable(), pad.getPaddingMutable(),
                           positions);
      })
      .Case([&](DynamicUpdateSliceOp update) {
        return emitOverlay(update.getUpdateMutable(),
                           update.getOperandMutable(), positions);
      })
      .Case([&](ConcatenateOp joined) {
        SmallVector<int64_t> starts = {0};
        for (Value input : joined.getInputs())
          starts.push_back(starts.back() +
                           getShape(input)[joined.getDimension()]);
        return emitConcatenate(joined, starts, /*firstInput=*/0, positions);
      })
      .Case<ReduceOp, ReduceWindowOp>(
          [&](auto) { return emitReduction(op, positions); })
      .Case<DotOp, ConvolutionOp, DepthwiseGradientOp>(
          [&](auto) { return emitProduct(op, positions); })
      .Default([&](auto) {
        // The op's indexing map is all there is to it.
        OpOperand &use = op->getOpOperand(0);
        return emitTuples(use.get(), getPositions(use, positions));
      });
}

//===----------------------------------------------------------------------===//
// Ops on single elements
//===----------------------------------------------------------------------===//

/// Returns the quotients of lanes that share their divisor, or nothing.
Values ElementEmitter::emitSharedDivision(DivideOp op, const Tuples &lanes) {
  auto dividends = llvm::map_to_vector<6>(
      lanes, [](const Values &lane) { return lane.front(); });
  if (substitute || int64_t(lanes.size()) < kMinSharingLanes ||
      llvm::all_equal(dividends))
    return {};
  std::optional<Quotients> quotients = scalars.emitQuotients(
      dividends, lanes.front().back(), getElementType(op));
  if (!quotients)
    return {};
  return builder.emitIf(
      quotients->areExact, [&] { return quotients->values; },
      [&] {
        return llvm::map_to_vector<6>(lanes, [&](const Values &lane) {
          return scalars.emitPointwise(op, lane);
        });
      });
}

ElementEmitter::Tuples
ElementEmitter::emitPointwise(Operation *op, ArrayRef<AffineExpr> positions) {
  Tuples lanes = emitTuples(op->getOperands(), positions);
  Values results(lanes.size());
  if (auto divide = dyn_cast<DivideOp>(op)) {
    // A thread's lanes may lie in several rows, each with its own divisor.
    llvm::MapVector<Value, SmallVector<size_t>> byDivisor;
    for (auto [number, lane] : llvm::enumerate(lanes))
      byDivisor[lane.back()].push_back(number);
    for (ArrayRef<size_t> numbers : llvm::make_second_range(byDivisor)) {
      Tuples sharing(
          llvm::map_range(numbers, [&](size_t i) { return lanes[i]; }));
      for (auto [number, quotient] :
           llvm::zip(numbers, emitSharedDivision(divide, sharing)))
        results[number] = quotient;
    }
  }
  for (auto [number, lane, result] : llvm::enumerate(lanes, results)) {
    // Lanes with the same operands, as after a broadcast, share one result.
    if (!result && number > 0 && lane == lanes[number - 1])
      result = results[number - 1];
    if (!result && substitute)
      result = substitute(op, lane);
    if (!result)
      result = scalars.emitPointwise(op, lane);
  }
  return split(results, lanes.size());
}

ElementEmitter::Tuples
ElementEmitter::emitIota(IotaOp op, ArrayRef<AffineExpr> positions) {
  Tuples lanes;
  for (AffineExpr position : positions) {
    Value place = indices.emit(
        space.delinearize(position, getShape(op))[op.getDimension()]);
    lanes.push_back(
        {scalars.emitConvert(place, place.getType(), getElementType(op))});
  }
  return lanes;
}

ElementEmitter::Tuples
ElementEmitter::emitBitcast(BitcastConvertOp op,
                            ArrayRef<AffineExpr> positions) {
  Type from = getElementType(op.getOperand()), to = getElementType(op);
  int64_t fromWidth = getBitWidth(from), toWidth = getBitWidth(to);
  int64_t joined = std::max<int64_t>(toWidth / fromWidth, 1);
  int64_t pieces = std::max<int64_t>(fromWidth / toWidth, 1);
  Tuples lanes;
  for (AffineExpr position : positions) {
    Positions read;
    for (int64_t i : llvm::seq(joined))
      read.push_back(space.simplify(position.floorDiv(pieces) * joined + i));
    Values parts = emit(op.getOperand(), read);
    Value shift =
        pieces > 1 ? indices.emit(position % pieces * toWidth) : nullptr;
    lanes.push_back({scalars.emitBitcast(parts, shift, from, to)});
  }
  return lanes;
}
