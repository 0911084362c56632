//===- LinearCarries.cpp - Carries that are linear in all-reduces ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// If a trip does nothing to a carry but apply ops that commute with a reduction
// across devices, to the carry and to reduced terms, then the reduction can
// come last. The other operands of those ops must be the same on all devices.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Analysis/Values/LoopUpdates.h"
#include "HloGpu/Analysis/Values/Uniformity.h"
#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Dialect/Matchers.h"
#include "HloGpu/Transforms/Utils/Remarks.h"
#include "Hoisting.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr size_t kMaxOps = 256;
/// An all-reduce of so few elements takes no longer than one of fewer.
static constexpr double kLatencyElements = 1 << 14;
/// What a loop is taken to run if its trips are unknown.
static constexpr int64_t kAssumedTrips = 8;

namespace {

/// How the next value of a carry follows from it and from one kind of
/// all-reduce.
class LinearCarry {
public:
  LinearCarry(WhileOp loop, unsigned number, CollectiveOpInterface model)
      : loop(loop), number(number), model(model),
        combiner(getHoistableCombiner(model)),
        reduction(*getReduction(combiner)),
        carry(loop.getBody().getArgument(number)),
        next(getReturnedValues(loop.getBody())[number]) {}

  /// Returns whether the reduction can come last, and moves less for it.
  bool match();

  /// Builds what follows the loop. The all-reduces in it are left.
  void reduceAfterLoop(RewriterBase &rewriter);

  WhileOp loop;
  unsigned number;
  /// With the all-reduces.
  SetVector<Operation *> ops;
  /// Their operands that must be the same on all devices.
  DenseSet<Value> coefficients;

private:
  enum class Form {
    /// Not linear.
    None,
    /// Linear in the reduced terms alone.
    Term,
    /// The carry as it was, combined with such a term.
    Total,
    /// Any other linear function of both.
    Mixed
  };

  Form getForm(Value value);
  Form computeForm(Operation *op);
  Form combine(Form lhs, Form rhs) const;
  Form map(Operation *op, unsigned operand);
  Form update(DynamicUpdateSliceOp op);
  bool areUniform(ValueRange values) {
    return llvm::all_of(values, [&](Value value) {
      coefficients.insert(value);
      return isUniform(value, model);
    });
  }
  bool mayRound(ConvertOp convert) const;
  bool findStackedBox();

  CollectiveOpInterface model;
  Operation *combiner;
  Reduction reduction;
  Value carry, next;
  DenseMap<Value, Form> forms;
  /// Set if only this box of the result is to be reduced.
  Dims boxStarts, boxSizes;
};

} // namespace

LinearCarry::Form LinearCarry::getForm(Value value) {
  if (value == carry)
    return Form::Total;
  if (isNeutral(value, combiner))
    return Form::Term;
  Operation *op = value.getDefiningOp();
  auto [known, isNew] = forms.try_emplace(value, Form::None);
  if (!isNew || !op || forms.size() > kMaxOps || hasControlDependencies(op))
    return known->second;
  Form form = computeForm(op);
  if (form != Form::None)
    ops.insert(op);
  return forms[value] = form;
}

LinearCarry::Form LinearCarry::combine(Form lhs, Form rhs) const {
  if (lhs == Form::None || rhs == Form::None)
    return Form::None;
  return lhs == Form::Term ? rhs : rhs == Form::Term ? lhs : Form::Mixed;
}

/// For an op that is linear in one operand, given the others.
LinearCarry::Form LinearCarry::map(Operation *op, unsigned operand) {
  SmallVector<Value> others = op->getOperands();
  others.erase(others.begin() + operand);
  Form form =
      areUniform(others) ? getForm(op->getOperand(operand)) : Form::None;
  return form == Form::Total ? Form::Mixed : form;
}

LinearCarry::Form LinearCarry::update(DynamicUpdateSliceOp op) {
  Form whole = getForm(op.getOperand()), part = getForm(op.getUpdate());
  if (whole == Form::None || part == Form::None || !areUniform(op.getStarts()))
    return Form::None;
  if (whole == Form::Term && part == Form::Term)
    return Form::Term;
  // A box may be read, combined with a term, and written back.
  Operation *sum = skipReshapes(op.getUpdate()).getDefiningOp();
  if (whole != Form::Total || !sum || getReduction(sum) != reduction)
    return Form::Mixed;
  for (unsigned side : {0, 1})
    if (auto old =
            skipReshapes(sum->getOperand(side)).getDefiningOp<DynamicSliceOp>();
        old && old.getOperand() == op.getOperand() &&
        old.getType() == op.getUpdate().getType() &&
        llvm::equal(old.getStarts(), op.getStarts()) &&
        getForm(sum->getOperand(1 - side)) == Form::Term)
      return Form::Total;
  return Form::Mixed;
}

/// The total may be rounded, as it is in any trip. The loop's initial value
/// then escapes that rounding, which must not change an extremum.
bool LinearCarry::mayRound(ConvertOp convert) const {
  Type to = getElementType(convert);
  return getElementType(convert.getOperand()).isFloat() && to.isFloat() &&
         (!isExtremum(reduction) ||
          isExactConversion(getElementType(carry), to));
}

LinearCarry::Form LinearCarry::computeForm(Operation *op) {
  auto get = [&](unsigned operand) { return getForm(op->getOperand(operand)); };
  auto onlyIf = [](bool holds, Form form) { return holds ? form : Form::None; };
  if (getReduction(op) == reduction)
    return combine(get(0), get(1));
  bool isSum = reduction == Reduction::Sum;
  bool isFloat = getElementType(op->getResult(0)).isFloat();
  return TypeSwitch<Operation *, Form>(op)
      .Case([&](AllReduceOp term) {
        return onlyIf(getHoistableCombiner(term) &&
                          explainMismatch(model, term).empty(),
                      Form::Term);
      })
      .Case([&](ReshapeOp) { return get(0); })
      .Case<BroadcastOp, DynamicSliceOp, ReverseOp, SliceOp, TransposeOp>(
          [&](auto) { return map(op, 0); })
      .Case([&](PadOp pad) {
        return onlyIf(isNeutral(pad.getPadding(), combiner), map(op, 0));
      })
      .Case([&](ConvertOp convert) {
        return onlyIf(canWiden(convert, reduction) ||
                          (get(0) == Form::Total && mayRound(convert)),
                      get(0));
      })
      .Case([&](MultiplyOp) {
        return onlyIf(isSum, map(op, /*operand=*/get(0) == Form::None));
      })
      .Case([&](DivideOp) { return onlyIf(isSum && isFloat, map(op, 0)); })
      .Case([&](SubtractOp) {
        return onlyIf(isSum && get(1) == Form::Term, get(0));
      })
      .Case([&](SelectOp select) {
        Form form = get(1) == get(2) ? get(1) : Form::Mixed;
        return onlyIf(get(1) != Form::None && get(2) != Form::None &&
                          areUniform(select.getPred()),
                      form);
      })
      .Case([&](ScatterOp scatter) {
        return onlyIf(op->getNumResults() == 1 &&
                          getReduction(op->getRegion(0)) == reduction &&
                          areUniform(scatter.getIndices()) &&
                          get(2) == Form::Term,
                      get(0));
      })
      .Case([&](DynamicUpdateSliceOp box) { return update(box); })
      .Default(Form::None);
}

/// Finds the box that the loop fills with terms, if it stacks them. A term may
/// be a fixed part of what is stacked, as in a history of maxima.
bool LinearCarry::findStackedBox() {
  auto stack = next.getDefiningOp<DynamicUpdateSliceOp>();
  if (!stack || stack.getOperand() != carry || hasControlDependencies(stack) ||
      !loop.getTripCount())
    return false;
  Value term = stack.getUpdate();
  auto patch = getForm(term) == Form::Term
                   ? nullptr
                   : term.getDefiningOp<DynamicUpdateSliceOp>();
  if (patch) {
    term = patch.getUpdate();
    coefficients.insert(patch.getOperand());
  }
  if (getForm(term) != Form::Term || (patch && hasControlDependencies(patch)))
    return false;
  int moving = 0;
  for (auto [dim, size, part] :
       llvm::enumerate(getShape(stack.getUpdate()), getShape(term))) {
    std::optional<Interval> range = getOverwrittenRange(loop, stack, dim);
    std::optional<Interval> within =
        patch ? getOverwrittenRange(loop, patch, dim) : Interval::below(size);
    if (!range || !within || within->size() != part)
      return false;
    bool moves = range->size() > size;
    if (moves && (part < size || ++moving > 1))
      return false;
    boxStarts.push_back(range->lower + within->lower);
    boxSizes.push_back(moves ? range->size() : part);
  }
  ops.insert(stack);
  if (patch)
    ops.insert(patch);
  return true;
}

bool LinearCarry::match() {
  if (!isUnwatched(loop, number))
    return false;
  Form form = getForm(next);
  // Any reduction of zeros is zero.
  Value init = loop.getInits()[number];
  bool reducesWhole =
      form != Form::None &&
      (form == Form::Total || isSplatOf(init, 0) || isNeutral(init, combiner) ||
       init.getDefiningOp<UninitializedOp>() ||
       (form == Form::Term && loop.getTripCount()));
  if (!reducesWhole && !findStackedBox())
    return false;
  // Only the ops that lead to the next value count.
  SetVector<Operation *> needed;
  needed.insert(next.getDefiningOp());
  for (size_t i = 0; i < needed.size(); ++i)
    if (ops.contains(needed[i]) && !isa<AllReduceOp>(needed[i]))
      for (Value operand : needed[i]->getOperands())
        if (!coefficients.contains(operand))
          needed.insert(operand.getDefiningOp());
  ops.remove_if([&](Operation *op) { return !needed.contains(op); });

  double moved = 0;
  for (Operation *op : ops)
    if (isa<AllReduceOp>(op))
      moved +=
          std::max<double>(getNumElements(op->getOperand(0)), kLatencyElements);
  // No value is both linear and a coefficient.
  auto isLinear = [&](Value value) {
    return value == carry || forms.lookup(value) != Form::None;
  };
  return moved > 0 && llvm::none_of(coefficients, isLinear) &&
         getNumElements(carry) <=
             moved * double(loop.getTripCount().value_or(kAssumedTrips)) &&
         llvm::all_of(carry.getUsers(), [&](Operation *user) {
           return ops.contains(user) && !isa<AllReduceOp>(user);
         });
}

void LinearCarry::reduceAfterLoop(RewriterBase &rewriter) {
  ArrayBuilder builder(rewriter, model.getLoc());
  Value init = loop.getInits()[number], local = loop.getResult(number);
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(local.getUses()));
  Type element = getElementType(local), wide = element;
  for (Operation *op : ops)
    if (Type type = getElementType(op->getResult(0));
        getByteWidth(type) > getByteWidth(wide))
      wide = type;

  rewriter.setInsertionPointAfter(loop);
  auto reduce = [&](Value own) {
    own = builder.convert(own, wide);
    return createReductionLike(rewriter, model, own, own.getType())
        ->getResult(0);
  };
  Value total;
  if (getForm(next) == Form::Total) {
    total = hlogpu::combine(rewriter, model.getLoc(), combiner->getName(),
                            builder.convert(init, wide), reduce(local));
    total = builder.convert(total, element);
    rewriter.setInsertionPoint(loop);
    Value identity = buildIdentity(rewriter, combiner, getTensorType(local));
    rewriter.modifyOpInPlace(loop, [&] { loop.setOperand(number, identity); });
  } else if (!boxSizes.empty() && !llvm::equal(boxSizes, getShape(local))) {
    Value part = reduce(builder.slice(local, boxStarts, boxSizes));
    auto index = RankedTensorType::get({}, rewriter.getI64Type());
    auto starts = llvm::map_to_vector(boxStarts, [&](int64_t start) {
      return builder.splat(index, double(start));
    });
    total = builder.create<DynamicUpdateSliceOp>(
        local, builder.convert(part, element), starts);
  } else {
    total = builder.convert(reduce(local), element);
  }
  for (OpOperand *use : uses)
    rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(total); });
}

/// Drops the carries of which something else sees a value that would change.
static void dropObserved(SmallVector<LinearCarry, 0> &carries) {
  for (size_t before = 0; before != carries.size();) {
    before = carries.size();
    DenseSet<Operation *> changed;
    DenseSet<Value> coefficients;
    DenseSet<unsigned> numbers;
    for (LinearCarry &carry : carries) {
      changed.insert_range(carry.ops);
      coefficients.insert_range(carry.coefficients);
      numbers.insert(carry.number);
    }
    auto isSeen = [&](OpOperand &use) {
      Operation *user = use.getOwner();
      return isa<ReturnOp>(user)
                 ? !numbers.contains(use.getOperandNumber())
                 : !changed.contains(user) || isa<AllReduceOp>(user) ||
                       coefficients.contains(use.get());
    };
    llvm::erase_if(carries, [&](LinearCarry &carry) {
      return llvm::any_of(carry.ops, [&](Operation *op) {
        return llvm::any_of(op->getUses(), isSeen);
      });
    });
  }
}

bool hlogpu::reduceCarriesAfterLoop(RewriterBase &rewriter, WhileOp loop) {
  SmallVector<LinearCarry, 0> carries;
  for (auto [number, next] : llvm::enumerate(getReturnedValues(loop.getBody())))
    if (auto model = dyn_cast_if_present<AllReduceOp>(findCollective(next)))
      if (!carries.emplace_back(loop, number, model).match())
        carries.pop_back();
  dropObserved(carries);

  SetVector<Operation *> terms;
  for (LinearCarry &carry : carries) {
    carry.reduceAfterLoop(rewriter);
    terms.insert_range(
        llvm::make_filter_range(carry.ops, llvm::IsaPred<AllReduceOp>));
  }
  for (Operation *term : terms) {
    reportDone(kHoistPass, term->getLoc(),
               "moved the all-reduce out of its loop");
    rewriter.replaceOp(term, term->getOperands());
  }
  return !terms.empty();
}
