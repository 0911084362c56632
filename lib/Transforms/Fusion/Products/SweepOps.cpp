//===- SweepOps.cpp - The products and reductions of a sweep --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "Operands.h"
#include "SweepBuilder.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;

/// Returns the layout of an operand whose dimensions have the axes of `batch`,
/// `contracting` and `free`.
static Dims getLayout(const DotSide &side, const Form &batch,
                      const Form &contracting, const Form &free) {
  Form form(getShape(side.value).size());
  for (auto [dims, axes] :
       {std::pair(&side.batch, &batch), std::pair(&side.free, &free),
        std::pair(&side.contracting, &contracting)})
    for (auto [dim, own] : llvm::zip_equal(*dims, *axes))
      form[dim] = own;
  return getAxes(form);
}

static Form pickDims(const Form &form, ArrayRef<int64_t> dims) {
  return llvm::map_to_vector<3>(dims, [&](int64_t dim) { return form[dim]; });
}

Value SweepBuilder::getOperand(const Laid &operand, Type type,
                               const Form &form) {
  return axes.view(arrays, narrowOperand(builder, operand.value, type),
                   operand.layout, form);
}

static Value createProduct(OpBuilder &builder, DotOp model, Value lhs,
                           Value rhs, int64_t rhsDim) {
  ArrayRef<int64_t> shape = getShape(lhs);
  return DotOp::create(
      builder, model.getLoc(),
      RankedTensorType::get({shape[0], shape[1], getShape(rhs)[3 - rhsDim]},
                            builder.getF32Type()),
      lhs, rhs, DotDimsAttr::get(model.getContext(), {0}, {2}, {0}, {rhsDim}),
      model.getPrecision());
}

LogicalResult SweepBuilder::addScores(DotOp op) {
  std::optional<std::array<Type, 2>> types = getTensorTypes(op, std::nullopt);
  if (!types)
    return refuse("the tensor cores do not support the types or the precision");
  Form result = axes.getForm(op);
  DotSide sides[] = {{op, 0}, {op, 1}};
  Form batch = pickDims(result, getAllDims(sides[0].batch.size()));
  Form summed = axes.add(pick(getShape(op.getLhs()), sides[0].contracting));
  Value operands[2];
  for (const DotSide &side : sides) {
    Form free = pickDims(result, side.inResult);
    bool hasTerms = overlaps(getAxes(free), intermediate[2]);
    operands[hasTerms] = getOperand(
        {side.value, getLayout(side, batch, summed, free)}, types->front(),
        {intermediate[0], intermediate[1 + hasTerms], getAxes(summed)});
  }
  relayout.replace({op, axes.layouts.at(op)},
                   {createProduct(builder, op, operands[0], operands[1], 2),
                    getAxes(intermediate)});
  return success();
}

/// The clamp keeps `-inf - -inf` out of the sums while a row is all masked.
Value SweepBuilder::getClampedMaximum() {
  constexpr double highest = std::numeric_limits<float>::max();
  Value lower = arrays.splatLike(runningMaximum, -highest);
  return arrays.create<ClampOp>(lower, runningMaximum,
                                arrays.splatLike(runningMaximum, highest));
}

Value SweepBuilder::getShift(Value scores) {
  Value maximum = maxima.lookup(scores);
  if (!maximum || (runningMaximum && maximum != runningMaximum))
    return nullptr;
  runningMaximum = maximum;
  if (!shift)
    shift = arrays.create<BroadcastOp>(scores.getType(), getClampedMaximum(),
                                       ArrayRef<int64_t>{0, 1});
  return shift;
}

/// Returns the product of `factors`, in `form`, for a sum of exponentials from
/// which `maximum` was subtracted.
Value SweepBuilder::getScale(Value maximum, const Factors &factors,
                             const Form &form) {
  auto get = [&](const Laid &statistic) {
    return arrays.convert(relayout.get(statistic, form), builder.getF32Type());
  };
  Value scale = maximum;
  if (factors.shifts.empty()) {
    scale = arrays.splat(
        RankedTensorType::get(axes.getSizes(form), builder.getF32Type()), 1);
  } else {
    for (const Laid &statistic : llvm::reverse(factors.shifts))
      scale = arrays.create<SubtractOp>(scale, get(statistic));
    scale = arrays.create<ExponentialOp>(scale);
  }
  for (auto &[statistic, divides] : factors.scales)
    scale = divides ? Value(arrays.create<DivideOp>(scale, get(statistic)))
                    : arrays.create<MultiplyOp>(scale, get(statistic));
  return scale;
}

Value SweepBuilder::applyFactors(Value sum, const Factors &factors) {
  if (factors.empty())
    return sum;
  Value scale = getScale(factors.shifts.empty() ? nullptr : getClampedMaximum(),
                         factors, rowForm);
  if (factors.guard) {
    Value any = reduce<OrOp>(factors.guard, 2, 0);
    if (parts > 1)
      sweep.outputs.insert(any);
    scale = arrays.select(any, scale, arrays.splatLike(scale, 0));
  }
  if (getShape(scale) != getShape(sum))
    scale = arrays.create<BroadcastOp>(sum.getType(), scale,
                                       ArrayRef<int64_t>{0, 1});
  return arrays.create<MultiplyOp>(sum, scale);
}

LogicalResult SweepBuilder::addSum(const Consumer &consumer) {
  auto op = cast<DotOp>(consumer.op);
  bool isMapped = !chain.scores.empty();
  std::optional<std::array<Type, 2>> types = getTensorTypes(
      op, isMapped ? std::optional(consumer.operand) : std::nullopt);
  if (!types)
    return refuse("the tensor cores do not support the types or the precision");
  DotSide own(op, consumer.operand), other(op, 1 - consumer.operand);
  Form form = axes.getForm(own.value), batch = pickDims(form, own.batch);
  // The products of a gated pair have the same columns.
  if (isMapped || free.empty())
    free = axes.add(pick(getShape(other.value), other.free));
  Dims columns = getAxes(free), rows = getAxes(form, own.free);

  Laid weights{own.value, getAxes(form)};
  Type weightType = (*types)[consumer.operand];
  std::optional<Factors> factors =
      isMapped ? factoring.factor(relayout.get(weights, intermediate))
               : Factors{getOperand(weights, weightType, intermediate)};
  if (!factors)
    return refuse("a matmul needs statistics of whole rows first");
  Value values = getOperand(
      {other.value,
       getLayout(other, batch, pickDims(form, own.contracting), free)},
      (*types)[1 - consumer.operand],
      {intermediate[0], intermediate[2], columns});
  Value sum = finishSum(createProduct(builder, op,
                                      arrays.convert(factors->rest, weightType),
                                      values, 1),
                        *factors);

  Laid old{op, consumer.operand == 0 ? join({getAxes(batch), rows, columns})
                                     : join({getAxes(batch), columns, rows})};
  Form resultForm = getFinalForm(columns);
  relayout.replace(old, {sum, getAxes(resultForm)});
  for (Operation *next : consumer.epilogue) {
    std::optional<Dims> layout = axes.getResultLayout(next, old.layout);
    if (!layout)
      break;
    relayout.epilogues.insert(next);
    old = {next->getResult(0), *layout};
  }
  Value result =
      arrays.convert(relayout.get(old, resultForm), getElementType(old.value));
  result = axes.view(arrays, result, getAxes(resultForm), {old.layout});
  result = arrays.reshape(result, getShape(old.value));
  sweep.replacements.emplace_back(old.value, result);
  if (parts == 1)
    sweep.outputs.insert(result);
  return success();
}

/// Makes `value`, in `rowLayout`, replace `old`.
void SweepBuilder::finishReduction(const Laid &old, Value value) {
  relayout.replace(old, {value, rowLayout});
  if (parts == 1)
    sweep.outputs.insert(value);
  Value wide = arrays.reshape(axes.view(arrays, value, rowLayout, {old.layout}),
                              getShape(old.value));
  sweep.widened[old.value] = wide;
  sweep.replacements.emplace_back(
      old.value, arrays.convert(wide, getElementType(old.value)));
}

LogicalResult SweepBuilder::addReduction(ReduceOp op,
                                         const Consumer &consumer) {
  Form form = axes.getForm(consumer.getIntermediate());
  Dims layout = getAxes(form, getOtherDims(form.size(), op.getDimensions()));
  SmallVector<Value> inputs;
  for (Value input : op.getInputs())
    inputs.push_back(relayout.get({input, getAxes(form)}, intermediate));

  Operation *combiner = getSoleCombiner(op.getBody());
  if (!isa_and_present<AddOp, MaximumOp, MinimumOp>(combiner) ||
      !getElementType(inputs[0]).isF32()) {
    auto repeat = [&](ValueRange values, int64_t dim) {
      auto copy = arrays.create<ReduceOp>(values, op.getInits(), Dims{dim});
      IRMapping mapping;
      op.getBody().cloneInto(&copy.getBody(), mapping);
      return SmallVector<Value>(copy.getResults());
    };
    if (parts > 1 && isa_and_present<AddOp, MultiplyOp, XorOp>(combiner))
      return refuse("split-k would count the initial value once per part");
    for (Value result : op.getResults())
      if (getKeptType(getElementType(result)) != getElementType(result) &&
          llvm::any_of(result.getUsers(), [&](Operation *user) {
            return chain.statistics.contains(user);
          }))
        return refuse(
            "a reduction would round values that the kernel keeps in f32");
    for (auto [input, old] : llvm::zip_equal(inputs, op.getInputs()))
      input = arrays.convert(input, getElementType(old));
    SmallVector<Value> results = repeat(inputs, 2);
    if (parts > 1) {
      sweep.outputs.insert_range(results);
      for (Value &result : results)
        result = exposeParts(result);
      results = repeat(results, 2);
    }
    for (auto [old, result] : llvm::zip_equal(op.getResults(), results))
      finishReduction({old, layout}, result);
    return success();
  }

  Value result;
  std::function<Value(const Dims &)> forColumns;
  double identity = isa<AddOp>(combiner)       ? 0
                    : isa<MaximumOp>(combiner) ? -INFINITY
                                               : INFINITY;
  if (isa<AddOp>(combiner)) {
    std::optional<Factors> factors = factoring.factor(inputs[0]);
    if (!factors)
      return refuse("a sum needs statistics of whole rows first");
    Value partial = reduce<AddOp>(factors->rest, 2, identity);
    result = finishSum(partial, *factors);
    if (!factors->shifts.empty() && !factors->guard)
      forColumns = [=, this](const Dims &columns) {
        return addRescaled(partial, *factors, columns);
      };
  } else {
    auto combine = [=, this](Value input, int64_t dim) {
      return isa<MaximumOp>(combiner) ? reduce<MaximumOp>(input, dim, identity)
                                      : reduce<MinimumOp>(input, dim, identity);
    };
    Value partial = result = combine(inputs[0], 2);
    if (isa<MaximumOp>(combiner))
      maxima[inputs[0]] = partial;
    if (parts > 1) {
      sweep.outputs.insert(partial);
      result = combine(exposeParts(partial), 2);
    }
    forColumns = [=, this](const Dims &columns) {
      return combine(spread(partial, columns), 1);
    };
  }
  auto addInit = [=, this, init = op.getInits()[0]](Value value) {
    if (isSplatOf(init, identity))
      return value;
    Value start = arrays.convert(arrays.broadcast(init, getShape(value)),
                                 builder.getF32Type());
    Value total = arrays.repeat(combiner, {start, value});
    total.setType(value.getType());
    return total;
  };
  if (forColumns)
    statistics.emplace_back(
        Laid{op.getResult(0), layout},
        [=](const Dims &columns) { return addInit(forColumns(columns)); });
  finishReduction({op.getResult(0), layout}, addInit(result));
  return success();
}

/// The element is the sum of its row, with all others made 0.
LogicalResult SweepBuilder::addPick(GatherOp op) {
  SliceDimsAttr dims = op.getDims();
  Form form = axes.getForm(op.getOperand());
  Form indexForm(getShape(op.getIndices()).size());
  for (auto [own, dim] :
       llvm::zip_equal(dims.getIndicesBatch(), dims.getOperandBatch()))
    indexForm[own] = form[dim];
  Dims layout = getAxes(indexForm), terms = form[dims.getIndexed()[0]];

  Value source = relayout.get({op.getOperand(), getAxes(form)}, intermediate);
  Type index = getElementType(op.getIndices());
  if (!getElementType(source).isF32() || getByteWidth(index) < 4)
    return refuse("a gather from the scores has other types than f32 and i32");
  Value wanted = axes.view(arrays, op.getIndices(), layout, intermediate);
  Value lower = arrays.splatLike(wanted, 0);
  wanted = arrays.create<ClampOp>(lower, wanted,
                                  arrays.splatLike(wanted, sweep.terms - 1));
  Value place = axes.view(arrays, arrays.iota(sweep.terms, index, 0), terms,
                          intermediate);
  Value isWanted = arrays.compare(Direction::EQ, place, wanted);
  std::optional<Factors> factors = factoring.factor(
      arrays.select(isWanted, source, arrays.splatLike(source, 0)));
  if (!factors)
    return refuse("a gather needs statistics of whole rows first");
  finishReduction({op, layout},
                  finishSum(reduce<AddOp>(factors->rest, 2, 0), *factors));
  return success();
}
