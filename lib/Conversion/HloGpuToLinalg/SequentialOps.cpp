//===- SequentialOps.cpp - Scans, scatters and sorts, as loops ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ArrayLowering.h"
#include "HloGpu/Conversion/Scalar/ReducerEmitter.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

static SmallVector<int64_t> getShapeWithout(ArrayRef<int64_t> shape,
                                            ArrayRef<int64_t> dims) {
  SmallVector<int64_t> rest;
  for (auto [dim, size] : llvm::enumerate(shape))
    if (!llvm::is_contained(dims, int64_t(dim)))
      rest.push_back(size);
  return rest;
}

namespace {

/// Emits loops that read and write single elements of tuples of tensors.
class LoopBuilder {
public:
  using BodyFn = function_ref<Values(ValueRange index, ValueRange state)>;

  explicit LoopBuilder(ImplicitLocOpBuilder &builder) : builder(builder) {}

  template <typename Op, typename... Args>
  Value create(Args... args) {
    return Op::create(builder, args...);
  }
  Value index(int64_t number) { return create<arith::ConstantIndexOp>(number); }

  /// Emits `state = body(index, state)` for each index into `shape`, in
  /// row-major order.
  Values forEach(ArrayRef<int64_t> shape, ValueRange state, BodyFn body) {
    Values sizes =
        llvm::map_to_vector(shape, [&](int64_t size) { return index(size); });
    // The nest moves this very builder into each body.
    scf::LoopNest nest = scf::buildLoopNest(
        builder, builder.getLoc(), Values(shape.size(), index(0)), sizes,
        Values(shape.size(), index(1)), state,
        [&](OpBuilder &, Location, ValueRange index, ValueRange state) {
          return body(index, state);
        });
    return Values(nest.results);
  }

  /// Does `forEach` for each line along `dim`, whose index lacks that one.
  Values forEachLine(ArrayRef<int64_t> shape, int64_t dim, ValueRange state,
                     BodyFn body) {
    return forEach(getShapeWithout(shape, dim), state, body);
  }

  Values load(ValueRange tensors, ValueRange index) {
    return llvm::map_to_vector(tensors, [&](Value tensor) {
      return create<tensor::ExtractOp>(tensor, index);
    });
  }

  Values store(ValueRange scalars, ValueRange tensors, ValueRange index) {
    Values updated;
    for (auto [scalar, tensor] : llvm::zip_equal(scalars, tensors))
      updated.push_back(create<tensor::InsertOp>(scalar, tensor, index));
    return updated;
  }

private:
  ImplicitLocOpBuilder &builder;
};

} // namespace

/// Returns `index` with `place` put in at `dim`.
static Values insertAt(ValueRange index, int64_t dim, Value place) {
  Values whole(index);
  whole.insert(whole.begin() + dim, place);
  return whole;
}

static Values concat(ValueRange first, ValueRange second) {
  Values both(first);
  llvm::append_range(both, second);
  return both;
}

static Values emitEmptyResults(ArrayLowering &arrays, Operation *op) {
  return llvm::map_to_vector(op->getResults(), [&](Value result) {
    return arrays.emitEmpty(getShape(result), getElementType(result));
  });
}

Values hlogpu::emitScan(ArrayLowering &arrays, ScanOp scan) {
  LoopBuilder b(arrays.builder);
  ReducerEmitter reducer(arrays.builder, arrays.scalars, scan);
  Values inputs = arrays.getTensors(scan.getInputs());
  Values start = reducer.emitWiden(llvm::map_to_vector(
      scan.getInits(), [&](Value init) { return arrays.getScalar(init); }));
  ArrayRef<int64_t> shape = getShape(inputs.front());
  int64_t dim = scan.getDimension();
  size_t count = inputs.size();

  auto scanLine = [&](ValueRange line, ValueRange results) {
    Values state = b.forEach(
        shape[dim], concat(results, start),
        [&](ValueRange step, ValueRange state) {
          Value place = step.front();
          if (scan.getReverse())
            place = b.create<arith::SubIOp>(b.index(shape[dim] - 1), place);
          Values index = insertAt(line, dim, place);
          Values totals =
              reducer.emitCombine(state.drop_front(count),
                                  reducer.emitWiden(b.load(inputs, index)));
          return concat(b.store(reducer.emitNarrow(totals),
                                state.take_front(count), index),
                        totals);
        });
    state.truncate(count);
    return state;
  };
  return b.forEachLine(shape, dim, emitEmptyResults(arrays, scan), scanLine);
}

Values hlogpu::emitScatter(ArrayLowering &arrays, ScatterOp scatter) {
  ImplicitLocOpBuilder &builder = arrays.builder;
  LoopBuilder b(builder);
  Values inputs = arrays.getTensors(scatter.getInputs());
  if (getNumElements(scatter.getUpdates().front()) == 0)
    return inputs;
  Values updates = arrays.getTensors(scatter.getUpdates());
  Value indices = arrays.getTensor(scatter.getIndices());
  SliceDimsAttr dims = scatter.getDims();
  ArrayRef<int64_t> shape = getShape(inputs.front());
  ArrayRef<int64_t> updateShape = getShape(updates.front());

  // The dimensions of the inputs that a window spans, and its size along each.
  SmallVector<int64_t> spanned, windowShape, box(shape.size(), 1);
  for (int64_t dim : llvm::seq<int64_t>(shape.size()))
    if (!llvm::is_contained(dims.getCollapsed(), dim) &&
        !llvm::is_contained(dims.getOperandBatch(), dim))
      spanned.push_back(dim);
  for (auto [dim, windowDim] : llvm::zip_equal(spanned, dims.getWindow()))
    windowShape.push_back(box[dim] = updateShape[windowDim]);

  auto applyWindow = [&](ValueRange batch, ValueRange starts,
                         ValueRange state) {
    return b.forEach(
        windowShape, state, [&](ValueRange offsets, ValueRange state) {
          Values target(starts), source(batch);
          for (auto [dim, windowDim, offset] :
               llvm::zip_equal(spanned, dims.getWindow(), offsets)) {
            target[dim] = b.create<arith::AddIOp>(target[dim], offset);
            source = insertAt(source, windowDim, offset);
          }
          Values old = b.load(state, target);
          Values combined = arrays.scalars.emitRegion(
              scatter.getBody(), concat(old, b.load(updates, source)));
          return b.store(combined, state, target);
        });
  };

  auto applyVector = [&](ValueRange batch, ValueRange state) {
    auto locate = [&](int64_t component) {
      return dims.getIndexVector() < getTensorType(indices).getRank()
                 ? insertAt(batch, dims.getIndexVector(), b.index(component))
                 : Values(batch);
    };
    Values starts(shape.size(), b.index(0));
    for (auto [dim, indicesDim] :
         llvm::zip_equal(dims.getOperandBatch(), dims.getIndicesBatch()))
      starts[dim] = locate(0)[indicesDim];
    Type i64 = builder.getI64Type();
    Value fits = b.create<arith::ConstantOp>(builder.getBoolAttr(true));
    for (auto [component, dim] : llvm::enumerate(dims.getIndexed())) {
      Value start =
          arrays.scalars.emitConvert(b.load(indices, locate(component)).front(),
                                     getElementType(scatter.getIndices()), i64);
      Value last = b.create<arith::ConstantIntOp>(i64, shape[dim] - box[dim]);
      fits = b.create<arith::AndIOp>(
          fits, b.create<arith::CmpIOp>(CmpIPredicate::ule, start, last));
      starts[dim] = b.create<arith::IndexCastOp>(builder.getIndexType(), start);
    }
    auto branch = scf::IfOp::create(
        builder, fits,
        [&](OpBuilder &, Location) {
          scf::YieldOp::create(builder, applyWindow(batch, starts, state));
        },
        [&](OpBuilder &, Location) { scf::YieldOp::create(builder, state); });
    return Values(branch.getResults());
  };
  return b.forEach(getShapeWithout(updateShape, dims.getWindow()), inputs,
                   applyVector);
}

/// A bottom-up merge sort, which is stable, and stays in bounds whatever the
/// comparator says.
Values hlogpu::emitSort(ArrayLowering &arrays, SortOp sort) {
  LoopBuilder b(arrays.builder);
  Values inputs = arrays.getTensors(sort.getInputs());
  ArrayRef<int64_t> shape = getShape(inputs.front());
  int64_t dim = sort.getDimension();
  Value size = b.index(shape[dim]), last = b.index(shape[dim] - 1);

  // Merges neighbouring runs of `width` elements along one line. The state is
  // the results, and the next element of the left run.
  auto mergeLine = [&](ValueRange runs, Value width, ValueRange line,
                       ValueRange results) {
    auto advance = [&](Value place, Value count, Value limit) {
      return b.create<arith::MinUIOp>(b.create<arith::AddIOp>(place, count),
                                      limit);
    };
    auto isBelow = [&](Value place, Value limit) {
      return b.create<arith::CmpIOp>(CmpIPredicate::ult, place, limit);
    };
    auto step = [&](ValueRange counter, ValueRange state) {
      Value place = counter.front();
      Value first = b.create<arith::SubIOp>(
          place, b.create<arith::RemUIOp>(
                     place, b.create<arith::AddIOp>(width, width)));
      Value middle = advance(first, width, size);
      Value end = advance(middle, width, size);
      Value left = b.create<arith::MaxUIOp>(first, state.back());
      Value right =
          b.create<arith::AddIOp>(middle, b.create<arith::SubIOp>(place, left));

      auto peek = [&](Value at) {
        return b.load(runs,
                      insertAt(line, dim, b.create<arith::MinUIOp>(at, last)));
      };
      Values lefts = peek(left), rights = peek(right), pairs;
      for (auto [x, y] : llvm::zip_equal(rights, lefts))
        pairs.append({x, y});
      Value rightIsLess =
          arrays.scalars.emitRegion(sort.getComparator(), pairs).front();
      Value takeRight = b.create<arith::SelectOp>(
          isBelow(left, middle),
          b.create<arith::AndIOp>(isBelow(right, end), rightIsLess),
          isBelow(right, end));

      Values taken;
      for (auto [x, y] : llvm::zip_equal(rights, lefts))
        taken.push_back(b.create<arith::SelectOp>(takeRight, x, y));
      Value nextLeft = b.create<arith::AddIOp>(left, b.index(1));
      Values next =
          b.store(taken, state.drop_back(), insertAt(line, dim, place));
      next.push_back(b.create<arith::SelectOp>(takeRight, left, nextLeft));
      return next;
    };
    Values state = b.forEach(shape[dim], concat(results, b.index(0)), step);
    state.pop_back();
    return state;
  };

  int64_t rounds = llvm::Log2_64_Ceil(shape[dim]);
  return b.forEach(rounds, inputs, [&](ValueRange round, ValueRange runs) {
    Value width = b.create<arith::ShLIOp>(b.index(1), round.front());
    return b.forEachLine(shape, dim, emitEmptyResults(arrays, sort),
                         [&](ValueRange line, ValueRange results) {
                           return mergeLine(runs, width, line, results);
                         });
  });
}
