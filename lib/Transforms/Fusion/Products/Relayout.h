//===- Relayout.h - Rebuilds a chain's ops in one shape ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_RELAYOUT_H
#define HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_RELAYOUT_H

#include "ScoreChain.h"

#include <map>

namespace mlir::hlogpu {

/// An array, and the axes that it runs over.
struct Laid {
  Value value;
  Dims layout;
};

/// Gives values of a chain another form. It pushes views through the pointwise
/// ops of the intermediate, down to their leaves, and keeps 16-bit floats in
/// f32.
class Relayout {
public:
  /// `intermediate` is the form of batch, rows and terms. The ops in `pending`
  /// depend on results of the kernel that is being built.
  Relayout(OpBuilder &builder, const ScoreChain &chain, const Axes &axes,
           const Form &intermediate, const DenseSet<Operation *> &pending)
      : builder(builder), chain(chain), axes(axes), intermediate(intermediate),
        pending(pending) {}

  /// Returns `old` in `form`.
  Value get(const Laid &old, const Form &form);

  /// Says that `old`, in its layout, is `replacement` from now on. One that
  /// has further axes serves only the forms that have those too.
  void replace(const Laid &old, Laid replacement) {
    replaced[old.value].emplace_back(old.layout, std::move(replacement));
  }

  /// Arrays in f32 that stand for old ones of the same shape.
  DenseMap<Value, Value> widened;
  /// Ops beyond the intermediate and its statistics that are rebuilt too.
  DenseSet<Operation *> epilogues;
  /// The values in the intermediate's form that stand in for a pending
  /// statistic of each row, which no kernel can read while it computes that.
  DenseMap<Value, Laid> placeholders;

private:
  Value build(const Laid &old, const Form &form);
  Value rebuild(Operation *op, const Dims &layout, const Form &form);
  bool isInChain(Operation *op) const;
  bool isWorthRebuilding(const Laid &old) const;
  bool has(const Dims &layout, int dim) const;

  OpBuilder &builder;
  const ScoreChain &chain;
  const Axes &axes;
  const Form &intermediate;
  const DenseSet<Operation *> &pending;
  DenseMap<Value, SmallVector<std::pair<Dims, Laid>, 1>> replaced;
  std::map<std::tuple<const void *, Dims, Form>, Value> built;
};

/// Returns f32 for a 16-bit float, and otherwise `type`.
Type getKeptType(Type type);

} // namespace mlir::hlogpu

#endif // HLOGPU_LIB_TRANSFORMS_FUSION_PRODUCTS_RELAYOUT_H
