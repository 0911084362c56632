//===- KeyOrder.cpp - Comparators that are orders on keys -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Values/KeyOrder.h"

#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Dialect/Program.h"
#include "llvm/ADT/TypeSwitch.h"

#include <compare>
#include <map>

using namespace mlir;
using namespace mlir::hlogpu;

/// The search is cubic in the number of keys.
static constexpr size_t kMaxKeys = 32;

namespace {

/// True, false or unknown.
using Truth = std::optional<bool>;

/// A comparator, as a logical formula over comparisons of keys. A key is what
/// the same ops make of the left element and of the right one.
class Formula {
public:
  explicit Formula(Region &comparator);

  /// Returns the answer, given how each key of the left element compares with
  /// that of the right one. `unordered` stands for an unknown relation.
  Truth evaluate(ArrayRef<std::partial_ordering> relations) const;

  SmallVector<SortKey> keys;

private:
  enum Sides { kLeft = 1, kRight = 2 };

  /// Values have one `form` if they are the same function of their element.
  struct Shape {
    unsigned form, sides;
  };

  /// A comparison of `key`, whose operands may be `swapped`.
  struct Comparison {
    size_t key;
    bool swapped;
  };

  void addComparison(CompareOp op);

  Region &comparator;
  DenseMap<Value, Shape> shapes;
  DenseMap<Operation *, Comparison> comparisons;
};

} // namespace

Formula::Formula(Region &comparator) : comparator(comparator) {
  unsigned numInputs = comparator.getNumArguments() / 2;
  for (BlockArgument argument : comparator.getArguments())
    shapes[argument] = {argument.getArgNumber() / 2,
                        argument.getArgNumber() % 2 == 0 ? kLeft : kRight};

  std::map<std::tuple<const void *, const void *, const void *,
                      SmallVector<unsigned>>,
           unsigned>
      forms;
  for (Operation &op : comparator.front().without_terminator()) {
    SmallVector<unsigned> operands;
    unsigned sides = 0;
    for (Value operand : op.getOperands()) {
      operands.push_back(shapes[operand].form);
      sides |= shapes[operand].sides;
    }
    auto form = forms.try_emplace(
        {op.getName().getAsOpaquePointer(),
         op.getAttrDictionary().getAsOpaquePointer(),
         op.getResult(0).getType().getAsOpaquePointer(), operands},
        numInputs + forms.size());
    shapes[op.getResult(0)] = {form.first->second, sides};
    if (auto compare = dyn_cast<CompareOp>(op))
      addComparison(compare);
  }
}

void Formula::addComparison(CompareOp op) {
  Shape lhs = shapes[op.getLhs()], rhs = shapes[op.getRhs()];
  bool swapped = lhs.sides == kRight;
  if (swapped)
    std::swap(lhs, rhs);
  if (lhs.form != rhs.form || lhs.sides != kLeft || rhs.sides != kRight ||
      isa<ComplexType>(getElementType(op.getLhs())))
    return;
  size_t key = llvm::find_if(keys,
                             [&](const SortKey &known) {
                               return shapes[known.scalar].form == lhs.form &&
                                      known.total == op.getTotal();
                             }) -
               keys.begin();
  if (key == keys.size())
    keys.push_back({op.getOperand(swapped), op.getTotal()});
  comparisons[op] = {key, swapped};
}

static Truth holds(Direction direction, std::partial_ordering relation) {
  if (relation == std::partial_ordering::unordered)
    return std::nullopt;
  switch (direction) {
  case Direction::EQ:
    return std::is_eq(relation);
  case Direction::NE:
    return std::is_neq(relation);
  case Direction::LT:
    return std::is_lt(relation);
  case Direction::LE:
    return std::is_lteq(relation);
  case Direction::GT:
    return std::is_gt(relation);
  case Direction::GE:
    return std::is_gteq(relation);
  }
  llvm_unreachable("unknown direction");
}

Truth Formula::evaluate(ArrayRef<std::partial_ordering> relations) const {
  DenseMap<Value, Truth> truths;
  for (Operation &op : comparator.front().without_terminator()) {
    Value result = op.getResult(0);
    if (!getElementType(result).isInteger(1))
      continue;
    auto of = [&](unsigned operand) {
      return truths.lookup(op.getOperand(operand));
    };
    auto absorb = [&](bool dominant) -> Truth {
      if (of(0) == dominant || of(1) == dominant)
        return dominant;
      return of(0) == of(1) ? of(0) : std::nullopt;
    };
    auto compareTruths = [&](Direction direction) {
      return of(0) && of(1) ? holds(direction, *of(0) <=> *of(1))
                            : std::nullopt;
    };
    Truth truth =
        llvm::TypeSwitch<Operation *, Truth>(&op)
            .Case([&](CompareOp compare) {
              auto found = comparisons.find(compare);
              if (found == comparisons.end())
                return compareTruths(compare.getDirection());
              std::partial_ordering relation = relations[found->second.key];
              if (found->second.swapped)
                relation = 0 <=> relation; // NOLINT(modernize-use-nullptr)
              return holds(compare.getDirection(), relation);
            })
            .Case([&](ConstantOp) -> Truth {
              return getSplatInteger(result) != 0;
            })
            .Case([&](AndOp) { return absorb(false); })
            .Case([&](OrOp) { return absorb(true); })
            .Case([&](XorOp) { return compareTruths(Direction::NE); })
            .Case([&](NotOp) { return of(0) ? Truth(!*of(0)) : std::nullopt; })
            .Case([&](SelectOp) {
              if (Truth pred = of(0))
                return of(*pred ? 1 : 2);
              return of(1) == of(2) ? of(1) : std::nullopt;
            })
            .Default([](Operation *) { return std::nullopt; });
    truths[result] = truth;
  }
  return truths.lookup(getReturnedValues(comparator).front());
}

/// The next key is one that settles the answer wherever it differs and the
/// earlier ones are equal, whatever the others are.
std::optional<SmallVector<SortKey>> hlogpu::findKeyOrder(SortOp op) {
  using Relation = std::partial_ordering;
  if (!hasOnlyScalarOps(op.getComparator()))
    return std::nullopt;
  Formula formula(op.getComparator());
  if (formula.keys.size() > kMaxKeys)
    return std::nullopt;

  SmallVector<SortKey> order;
  SmallVector<Relation> relations(formula.keys.size(), Relation::unordered);
  auto takeNextKey = [&] {
    for (auto [key, relation] : llvm::zip_equal(formula.keys, relations)) {
      if (relation != Relation::unordered)
        continue;
      relation = Relation::less;
      Truth ifLess = formula.evaluate(relations);
      relation = Relation::greater;
      Truth ifGreater = formula.evaluate(relations);
      if (ifLess && ifGreater && ifLess != ifGreater) {
        relation = Relation::equivalent;
        order.push_back({key.scalar, key.total, /*descending=*/*ifGreater});
        return true;
      }
      relation = Relation::unordered;
    }
    return false;
  };
  while (!formula.evaluate(relations))
    if (!takeNextKey())
      return std::nullopt;

  // An earlier key may set the NaNs apart, which makes the comparator an order
  // after all. Then they tie, and the later keys do not count among them.
  auto hasUnorderedNans = [](const SortKey &key) {
    return !key.total && isa<FloatType>(getElementType(key.scalar));
  };
  if (order.size() > 2 &&
      llvm::any_of(ArrayRef(order).drop_front().drop_back(), hasUnorderedNans))
    return std::nullopt;
  return order;
}
