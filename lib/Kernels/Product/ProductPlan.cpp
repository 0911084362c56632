//===- ProductPlan.cpp - The roles of a product kernel's ops --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Kernels/Product/ProductPlan.h"

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "HloGpu/Kernels/CostModel.h"
#include "Reads.h"

using namespace mlir;
using namespace mlir::hlogpu;
using Axis = ProductOperand::Axis;

/// The map has code for each element of a tile, and is traversed by recursion.
static constexpr size_t kMaxOps = 1024;

bool hlogpu::isApproximatedInMap(Operation *op) {
  return isa<DivideOp, ExponentialOp, LogisticOp>(op) &&
         getElementType(op->getResult(0)).isF32();
}

bool ProductPlan::allowsTf32(Operation *product) {
  auto dot = dyn_cast<DotOp>(product);
  return (dot ? dot.getPrecision()
              : cast<RaggedDotOp>(product).getPrecision()) !=
         Precision::Highest;
}

/// Returns whether `op` is a batch of matrix products that contracts dimension
/// `rhsDim` of its right operand.
static bool isBatchOfProducts(Operation *op, int64_t rhsDim) {
  auto dot = dyn_cast<DotOp>(op);
  return dot && getShape(dot.getLhs()).size() == 3 &&
         getShape(dot.getRhs()).size() == 3 &&
         dot.getDims() ==
             DotDimsAttr::get(op->getContext(), {0}, {2}, {0}, {rhsDim});
}

/// Returns whether the tensor cores can compute `op`.
static bool hasTensorTypes(Operation *op, bool isLhsInRegisters) {
  Type lhs = getElementType(op->getOperand(0));
  Type rhs = getElementType(op->getOperand(1));
  if (!getElementType(op->getResult(0)).isF32())
    return false;
  if (lhs.isF16() || lhs.isBF16())
    return lhs == rhs;
  return lhs.isF32() && ProductPlan::allowsTf32(op) &&
         (rhs.isF32() || (rhs.isBF16() && isLhsInRegisters));
}

namespace {

class Planner {
public:
  Planner(ArrayRef<Operation *> ops, StringRef &reason)
      : ops(ops), reads(ops), reason(reason) {}

  FailureOr<ProductPlan> run(ValueRange results) &&;

private:
  /// Where in the kernel a value is known.
  enum class Stage { Before, Intermediate, After, View };

  LogicalResult refuse(StringRef why) {
    reason = why;
    return failure();
  }
  Stage getStage(Value value) const { return stages.lookup(value); }
  bool hasOperandIn(Operation *op, Stage stage) const {
    return llvm::any_of(op->getOperands(), [&](Value operand) {
      return getStage(operand) == stage;
    });
  }

  FailureOr<Stage> addOp(Operation *op);
  FailureOr<Stage> addProduct(Operation *op);
  FailureOr<Stage> addRaggedProduct(RaggedDotOp op);
  FailureOr<Stage> addEpilogueOp(Operation *op);
  LogicalResult addShift(BroadcastOp shift);
  LogicalResult setIntermediate(ArrayRef<int64_t> shape);
  unsigned addOperand(Value value, Axis first, Axis second);
  Variation addToMap(Value value);
  LogicalResult findScaledSums();
  void findTermValues();
  void packColumns();
  LogicalResult addResult(Value result);

  ArrayRef<Operation *> ops;
  ProductReads reads;
  StringRef &reason;
  ProductPlan plan;
  SmallVector<int64_t, 3> intermediate;
  /// Empty if there are no scores.
  ArrayRef<int64_t> scoresShape;
  DenseMap<Value, Stage> stages;
};

} // namespace

LogicalResult Planner::setIntermediate(ArrayRef<int64_t> shape) {
  if (!intermediate.empty() && ArrayRef(intermediate) != shape)
    return refuse("the matmuls do not agree on the shape of the scores");
  intermediate.assign(shape);
  plan.batch = shape[0], plan.rows = shape[1], plan.terms = shape[2];
  return success();
}

unsigned Planner::addOperand(Value value, Axis first, Axis second) {
  plan.operands.push_back(reads.describeOperand(value, {first, second}));
  return plan.operands.size() - 1;
}

FailureOr<Planner::Stage> Planner::addProduct(Operation *op) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  bool isFromMap = getStage(lhs) == Stage::Intermediate;
  if (getStage(rhs) != Stage::Before ||
      (!isFromMap && getStage(lhs) != Stage::Before))
    return refuse("a matmul's operand depends on another matmul");
  if (!hasTensorTypes(op, isFromMap))
    return refuse("the tensor cores do not support a matmul's types");

  if (isBatchOfProducts(op, /*rhsDim=*/2) && !isFromMap) {
    if (failed(setIntermediate(getShape(op->getResult(0)))))
      return failure();
    plan.scores.push_back({op, addOperand(lhs, Axis::Rows, Axis::Whole),
                           addOperand(rhs, Axis::Terms, Axis::Whole)});
    return Stage::Intermediate;
  }
  if (!isBatchOfProducts(op, /*rhsDim=*/1))
    return refuse("a dot is not in the form of a batched matmul");
  if (failed(setIntermediate(getShape(lhs))))
    return failure();
  TileProduct &sum = plan.sums.emplace_back(TileProduct{op});
  const std::optional<unsigned> &first = plan.sums.front().lhs;
  if (!isFromMap)
    sum.lhs = first && reads.areEqual(plan.operands[*first].value, lhs)
                  ? *first
                  : addOperand(lhs, Axis::Rows, Axis::Terms);
  // The gradient of attention needs its keys both as scores and as values.
  for (TileProduct &scores : plan.scores) {
    if (reads.areEqual(plan.operands[scores.rhs].value, rhs)) {
      sum.rhs = scores.rhs;
      return Stage::After;
    }
  }
  sum.rhs = addOperand(rhs, Axis::Terms, Axis::Columns);
  return Stage::After;
}

FailureOr<Planner::Stage> Planner::addRaggedProduct(RaggedDotOp op) {
  bool hasRaggedRows = op.getMode() == RaggedDotOp::Mode::Free;
  if (!llvm::all_of(op->getOperands(), [&](Value operand) {
        return getStage(operand) == Stage::Before;
      }))
    return refuse("a matmul's operand depends on another matmul");
  if (!hasTensorTypes(op, /*isLhsInRegisters=*/false))
    return refuse("the tensor cores do not support a matmul's types");
  if (getShape(op.getLhs()).size() != 2 ||
      getShape(op.getSizes()).size() != 1 ||
      getShape(op.getRhs()).size() != 2u + hasRaggedRows ||
      op.getGroup().value_or(0) != 0 ||
      op.getDims() !=
          DotDimsAttr::get(op.getContext(), {}, {1}, {}, {hasRaggedRows}))
    return refuse("a ragged dot is not in the form of a grouped matmul");
  ArrayRef<int64_t> shape = getShape(op.getLhs());
  if (failed(setIntermediate(
          {hasRaggedRows ? 1 : op.getNumGroups(), shape[0], shape[1]})))
    return failure();
  plan.groupSizes = op.getSizes();
  plan.raggedAxis = hasRaggedRows ? Axis::Rows : Axis::Terms;
  plan.sums.push_back({op, addOperand(op.getLhs(), Axis::Rows, Axis::Terms),
                       addOperand(op.getRhs(), Axis::Terms, Axis::Columns)});
  // A group starts anywhere, and so no run along it is aligned.
  for (ProductOperand &operand : plan.operands)
    if (operand.axes[!operand.isTransposed] == plan.raggedAxis)
      operand.stored = nullptr;
  return Stage::After;
}

/// Takes `shift`, which leads from a reduction back to the intermediate.
LogicalResult Planner::addShift(BroadcastOp shift) {
  auto clamp = shift.getOperand().getDefiningOp<ClampOp>();
  auto reduction =
      clamp ? clamp->getOperand(1).getDefiningOp<ReduceOp>() : nullptr;
  constexpr double highest = std::numeric_limits<float>::max();
  if (plan.maximum || !reduction || !getElementType(shift).isF32() ||
      !isa_and_present<MaximumOp>(getSoleCombiner(reduction.getBody())) ||
      !isSplatOf(reduction->getOperand(1), -INFINITY) ||
      !isSplatOf(clamp->getOperand(0), -highest) ||
      !isSplatOf(clamp->getOperand(2), highest))
    return refuse("an op on the scores needs a reduction other than an online "
                  "softmax's maximum");
  plan.maximum = {reduction, shift, {}};
  return success();
}

FailureOr<Planner::Stage> Planner::addEpilogueOp(Operation *op) {
  if (isa<ReshapeOp, TransposeOp>(op))
    return Stage::View;
  if (hasOperandIn(op, Stage::View))
    return refuse("an op follows a reshape or transpose of the results");
  if (op->hasTrait<Pointwise>()) {
    plan.epilogueOperations +=
        getInstructionCount(op) * getNumElements(op->getResult(0));
    for (Value operand : op->getOperands())
      if (getStage(operand) == Stage::Before && getShape(operand).size() == 3)
        plan.epilogueBytes += reads.describeLeaf(operand).bytes;
    return Stage::After;
  }
  auto broadcast = dyn_cast<BroadcastOp>(op);
  if (!broadcast || plan.groupSizes ||
      broadcast.getDimensions() != ArrayRef<int64_t>{0, 1} ||
      getShape(broadcast).size() != 3)
    return refuse("an op needs results that other threads have");
  return Stage::After;
}

FailureOr<Planner::Stage> Planner::addOp(Operation *op) {
  if (llvm::any_of(op->getResultTypes(),
                   [](Type type) {
                     return cast<ShapedType>(type).getNumElements() == 0;
                   }) ||
      llvm::any_of(op->getOperands(),
                   [](Value value) { return getNumElements(value) == 0; }))
    return refuse("an array is empty");
  if (isa<DotOp>(op))
    return addProduct(op);
  if (auto ragged = dyn_cast<RaggedDotOp>(op))
    return addRaggedProduct(ragged);

  bool isAfter =
      hasOperandIn(op, Stage::After) || hasOperandIn(op, Stage::View);
  if (auto reduction = dyn_cast<ReduceOp>(op);
      reduction && !isAfter && getShape(op->getOperand(0)) == scoresShape &&
      reduction.getDimensions() == ArrayRef<int64_t>{2}) {
    plan.reductions.push_back(reduction);
    return Stage::After;
  }
  if (!hasOperandIn(op, Stage::Intermediate)) {
    if (isAfter)
      return addEpilogueOp(op);
    if (!isa<IndexedOpInterface>(op) || isCooperativeReduction(op))
      return refuse("an op before the matmuls needs threads to cooperate");
    return Stage::Before;
  }

  if (!op->hasTrait<Pointwise>())
    return refuse("an op on the scores is not elementwise");
  if (isAfter) {
    auto shift = op->getOperands().back().getDefiningOp<BroadcastOp>();
    if (!isa<SubtractOp>(op) || !shift ||
        getStage(op->getOperand(0)) != Stage::Intermediate)
      return refuse("an op on the scores needs a reduction other than an "
                    "online softmax's maximum");
    if (failed(addShift(shift)))
      return failure();
    if (op->getOperand(0) != plan.maximum->reduction->getOperand(0))
      return refuse("the running maximum is that of another array");
  }
  return Stage::Intermediate;
}

Variation Planner::addToMap(Value value) {
  if (auto *known = plan.map.find(value); known != plan.map.end())
    return known->second;
  if (plan.maximum && value == plan.maximum->shift)
    return Variation::Rows;
  Operation *op = reads.getProducer(value);
  if (op && isa<DotOp>(op))
    return Variation::Both;
  if (!op || !op->hasTrait<Pointwise>()) {
    auto [leaf, isNew] = plan.leaves.try_emplace(value);
    if (isNew)
      leaf->second = reads.describeLeaf(value);
    return leaf->second.variation;
  }
  Variation variation = Variation::None;
  for (Value operand : op->getOperands())
    variation |= addToMap(operand);
  return plan.map[value] = variation;
}

/// Checks that all that depends on the running maximum is proportional to its
/// exponential.
LogicalResult Planner::findScaledSums() {
  RunningMaximum &maximum = *plan.maximum;
  enum Degree { Independent, Difference, Linear };
  DenseMap<Value, Degree> degrees;
  for (Value value : llvm::make_first_range(plan.map)) {
    Operation *op = value.getDefiningOp();
    auto is = [&](unsigned operand, Degree degree) {
      return degrees.lookup(op->getOperand(operand)) == degree;
    };
    auto isZero = [&](unsigned operand) {
      return isSplatOf(op->getOperand(operand), 0);
    };
    if (llvm::is_contained(op->getOperands(), maximum.shift)) {
      degrees[value] = Difference;
      continue;
    }
    if (llvm::all_of(llvm::seq(op->getNumOperands()),
                     [&](unsigned i) { return is(i, Independent); }))
      continue;
    Type type = getElementType(value);
    bool isLinear =
        (isa<ExponentialOp>(op) && is(0, Difference)) ||
        (isa<ConvertOp, NegateOp>(op) && is(0, Linear)) ||
        (isa<MultiplyOp, DivideOp>(op) && is(0, Linear) &&
         is(1, Independent)) ||
        (isa<MultiplyOp>(op) && is(0, Independent) && is(1, Linear)) ||
        (isa<SelectOp>(op) &&
         ((is(1, Linear) && isZero(2)) || (isZero(1) && is(2, Linear))));
    if (!isLinear || !(type.isF32() || type.isF16() || type.isBF16()))
      return refuse(
          "the ops on the scores are not linear in the softmax's exponential");
    degrees[value] = Linear;
  }

  for (TileProduct &sum : plan.sums)
    if (degrees.contains(sum.op->getOperand(0)))
      maximum.scaled.push_back(sum.op);
  for (ReduceOp reduction : plan.reductions) {
    if (llvm::none_of(reduction->getOperands(),
                      [&](Value input) { return degrees.contains(input); }))
      continue;
    if (!isa_and_present<AddOp>(getSoleCombiner(reduction.getBody())))
      return refuse("a reduction after the running maximum is not a sum");
    maximum.scaled.push_back(reduction);
  }
  for (Operation *op : maximum.scaled)
    if (degrees.lookup(op->getOperand(0)) != Linear)
      return refuse(
          "the ops on the scores are not linear in the softmax's exponential");
  return success();
}

void Planner::findTermValues() {
  DenseSet<Value> loaded;
  for (auto [value, leaf] : plan.leaves)
    if (leaf.variation == Variation::Terms && leaf.bytes > 0)
      loaded.insert(value);
  auto addUse = [&](Value value, bool isDivisor) {
    if (loaded.contains(value))
      plan.termValues[value] |= isDivisor;
  };
  for (auto [value, variation] : plan.map) {
    Operation *op = value.getDefiningOp();
    for (auto [number, operand] : llvm::enumerate(op->getOperands()))
      if (variation == Variation::Both)
        addUse(operand, number == 1 && isApproximatedInMap(op));
      else if (loaded.contains(operand))
        loaded.insert(value);
  }
  for (Value weights : plan.getWeights())
    addUse(weights, /*isDivisor=*/false);
}

/// Leaves the right operands in 8 bits, if all of them can be.
void Planner::packColumns() {
  auto inputs = llvm::map_to_vector(plan.sums, [&](const TileProduct &sum) {
    return reads.findPackedInput(plan.operands[sum.rhs].value);
  });
  if (llvm::is_contained(inputs, nullptr))
    return;
  for (auto [sum, input] : llvm::zip_equal(plan.sums, inputs)) {
    plan.operands[sum.rhs].stored = input;
    plan.operands[sum.rhs].isPacked = true;
  }
}

LogicalResult Planner::addResult(Value result) {
  SmallVector<Value> &views = plan.results.emplace_back(1, result);
  while (getStage(views.front()) == Stage::View)
    views.insert(views.begin(), views.front().getDefiningOp()->getOperand(0));
  if (getStage(views.front()) != Stage::After)
    return refuse("a result does not come from a matmul or a reduction");
  ArrayRef<int64_t> shape = getShape(views.front());
  if (shape.size() == 3 && llvm::none_of(plan.sums, [&](TileProduct &sum) {
        return getShape(sum.getResult()) == shape;
      }))
    return refuse("a result's shape matches none of the matmuls");
  return success();
}

FailureOr<ProductPlan> Planner::run(ValueRange results) && {
  if (ops.size() > kMaxOps)
    return refuse("a product kernel has too many ops");
  for (Operation *op : ops)
    if (isBatchOfProducts(op, /*rhsDim=*/2))
      scoresShape = getShape(op->getResult(0));
  for (Operation *op : ops) {
    FailureOr<Stage> stage = addOp(op);
    if (failed(stage))
      return failure();
    for (Value result : op->getResults())
      stages[result] = *stage;
  }
  auto isLikeFirst = [&](TileProduct &sum) {
    return sum.lhs == plan.sums.front().lhs &&
           sum.getResult().getType() == plan.sums.front().getResult().getType();
  };
  if (llvm::any_of(plan.sums, [](TileProduct &sum) { return sum.lhs; }) &&
      !(plan.scores.empty() && llvm::all_of(plan.sums, isLikeFirst)))
    return refuse("matmuls without fused scores share a kernel only if they "
                  "have the same left operand and shape");
  if (plan.sums.empty() && plan.reductions.empty())
    return refuse("a product kernel needs a matmul or a reduction");
  if (plan.scores.empty())
    packColumns();
  for (Value weights : plan.getWeights())
    addToMap(weights);
  findTermValues();
  if (plan.maximum && failed(findScaledSums()))
    return failure();
  for (Value result : results)
    if (failed(addResult(result)))
      return failure();
  return std::move(plan);
}

FailureOr<ProductPlan> ProductPlan::get(ArrayRef<Operation *> ops,
                                        ValueRange results, StringRef &reason) {
  if (ops.empty()) {
    reason = "a product kernel needs a matmul or a reduction";
    return failure();
  }
  return Planner(ops, reason).run(results);
}

ProductPlan ProductPlan::get(FusionOp fusion) {
  StringRef reason;
  return *get(getFusedOps(fusion), getReturnedValues(fusion.getBody()), reason);
}

int64_t ProductPlan::getColumns() const {
  int64_t columns = 0;
  for (const TileProduct &sum : sums)
    columns = std::max(columns, getShape(sum.getResult()).back());
  return columns;
}

SmallVector<Value> ProductPlan::getWeights() const {
  SmallVector<Value> weights;
  for (const TileProduct &sum : sums)
    if (!sum.lhs)
      weights.push_back(sum.op->getOperand(0));
  for (ReduceOp reduction : reductions)
    llvm::append_range(weights, reduction.getInputs());
  return weights;
}

Variation ProductPlan::getVariation(Value value) const {
  if (maximum && value == maximum->shift)
    return Variation::Rows;
  const auto *computed = map.find(value);
  return computed != map.end() ? computed->second
                               : leaves.lookup(value).variation;
}
