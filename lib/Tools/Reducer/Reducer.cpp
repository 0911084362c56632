//===- Reducer.cpp - Delta debugging over the reductions ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Tools/Reducer.h"
#include "HloGpu/Dialect/Patterns.h"

#include "Shrinking.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::reducer;

namespace {

using Reduction = void (*)(Candidate, Selection &);

/// Orders programs by these fields in turn. Every accepted step lowers it, so
/// the search ends.
struct Size {
  int64_t computingOps = 0, edges = 0, constants = 0;
  double elements = 0;
  int64_t details = 0;

  explicit Size(ModuleOp module);
  auto operator<=>(const Size &) const = default;
};

class Reducer {
public:
  Reducer(ModuleOp module, function_ref<bool(ModuleOp)> isInteresting)
      : best(module.clone()), bestSize(module), isInteresting(isInteresting) {}

  /// Applies `reduction` to all its places, then to halves, and so on down to
  /// single places. Returns whether the program shrank.
  bool bisect(Reduction reduction);

  OwningOpRef<ModuleOp> takeBest() { return std::move(best); }

private:
  /// Returns a reduced copy of the best program, or null if that is no valid
  /// and smaller program.
  OwningOpRef<ModuleOp> propose(Reduction reduction, Selection &selection);

  size_t countPlaces(Reduction reduction) {
    Selection none(0, 0);
    propose(reduction, none);
    return none.getCount();
  }

  OwningOpRef<ModuleOp> best;
  Size bestSize;
  function_ref<bool(ModuleOp)> isInteresting;
};

} // namespace

Size::Size(ModuleOp module) {
  auto countElements = [&](TypeRange types) {
    for (Type type : types)
      if (auto tensor = dyn_cast<ShapedType>(type);
          tensor && tensor.hasStaticShape())
        elements += tensor.getNumElements();
  };
  module.walk([&](Operation *op) {
    countElements(op->getResultTypes());
    if (auto constant = dyn_cast<ConstantOp>(op)) {
      ++constants;
      details += !constant.isSplat();
      return;
    }
    ++computingOps;
    edges += op->getNumOperands() + op->getNumResults();
    for (Region &region : op->getRegions()) {
      if (region.empty())
        continue;
      edges += region.getNumArguments();
      countElements(region.front().getArgumentTypes());
    }
    if (auto function = dyn_cast<func::FuncOp>(op))
      for (unsigned i = 0, e = function.getNumArguments(); i < e; ++i)
        details += function_interface_impl::getArgAttrs(function, i).size();
  });
}

OwningOpRef<ModuleOp> Reducer::propose(Reduction reduction,
                                       Selection &selection) {
  ScopedDiagnosticHandler quiet(best->getContext(), [](Diagnostic &) {});
  OwningOpRef<ModuleOp> module = best->clone();

  reduction({*module, getEntry(*module).value_or(nullptr)}, selection);
  if (Size(*module) >= bestSize || failed(verify(*module)))
    return nullptr;
  return module;
}

bool Reducer::bisect(Reduction reduction) {
  bool shrank = false;
  for (size_t chunk = countPlaces(reduction); chunk > 0; chunk /= 2) {
    // From the back, a change leaves the numbers of the places still to try.
    for (size_t end = countPlaces(reduction); end > 0;) {
      size_t begin = end - std::min(chunk, end);
      Selection selection(begin, end);
      end = begin;
      OwningOpRef<ModuleOp> smaller = propose(reduction, selection);
      if (!smaller || !isInteresting(*smaller))
        continue;
      best = std::move(smaller);
      bestSize = Size(*best);
      shrank = true;
    }
    chunk = std::min(chunk, 2 * countPlaces(reduction));
  }
  return shrank;
}

OwningOpRef<ModuleOp>
hlogpu::reduceProgram(ModuleOp module,
                      function_ref<bool(ModuleOp)> isInteresting) {
  static constexpr Reduction reductions[] = {
      dropResults, cutOps,        dropUnused,       inlineRegions,
      bypassOps,   narrowRegions, shrinkEqualSizes, shrinkMultipleSizes,
      dropDetails};
  OwningOpRef<ModuleOp> plain = module.clone();
  carryInvariants(*plain);
  Reducer reducer(*plain, isInteresting);
  size_t count = std::size(reductions);
  for (size_t next = 0, idle = 0; idle < count; next = (next + 1) % count)
    idle = reducer.bisect(reductions[next]) ? 0 : idle + 1;
  return reducer.takeBest();
}
