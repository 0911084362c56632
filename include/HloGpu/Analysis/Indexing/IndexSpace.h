//===- IndexSpace.h - Composes indexing maps --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An element is named by its row-major position: one affine expression over
// the variables of an `IndexSpace`. Positions are simplified with the
// variables' ranges, so two paths that reach one element mostly give the same
// expression, and equal expressions always name the same element.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ANALYSIS_INDEXING_INDEXSPACE_H
#define HLOGPU_ANALYSIS_INDEXING_INDEXSPACE_H

#include "HloGpu/Dialect/HloGpuOps.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::hlogpu {

/// The elements of an operand that an op reads for one element of its results.
struct Access {
  /// Null if the operand is never read for that element.
  AffineExpr position;
  /// The operand is read only where these hold. Those that always do are left
  /// out.
  SmallVector<IndexConstraint, 0> constraints = {};
};

/// A sum of multiples of terms, each a variable, a `floordiv` or a `mod`.
struct LinearForm {
  SmallVector<std::pair<AffineExpr, int64_t>, 4> terms;
  int64_t constant = 0;

  /// Returns the greatest common divisor of the terms' factors; 0 if none.
  int64_t getStride() const;
};

class IndexSpace {
public:
  /// Variable `i` is the affine dimension `i`.
  struct Variable {
    enum class Kind {
      /// Made by `addVariable`.
      Free,
      /// Takes every value of its range, within one op.
      Loop,
      /// The element of `source` at `definition`, clamped to the range.
      Runtime,
      /// A name for `definition`, as when that has grown too large.
      Defined,
    };
    Kind kind;
    Interval range;
    AffineExpr definition = {};
    Value source = {};
  };

  explicit IndexSpace(MLIRContext *context) : context(context) {}

  /// Returns a new variable, or a constant if `range` holds one value.
  AffineExpr addVariable(Interval range);
  const Variable &getVariable(AffineDimExpr variable) const {
    return variables[variable.getPosition()];
  }
  AffineExpr getConstant(int64_t value) const {
    return getAffineConstantExpr(value, context);
  }

  /// Returns the canonical form of `expr`. The other methods take and return
  /// canonical expressions.
  AffineExpr simplify(AffineExpr expr);
  Interval getRange(AffineExpr expr);
  LinearForm getLinearForm(AffineExpr expr);

  /// Returns the index along each dimension of the element at `position`.
  SmallVector<AffineExpr> delinearize(AffineExpr position,
                                      ArrayRef<int64_t> shape);

  /// Returns the position of the element at `index`, which need not be
  /// canonical.
  AffineExpr linearize(ArrayRef<AffineExpr> index, ArrayRef<int64_t> shape);

  /// Returns the integer at `position` of `source`, clamped to `range`.
  AffineExpr getRuntimeVariable(Value source, AffineExpr position,
                                Interval range);

  /// Returns what the owner of `use`, an `IndexedOpInterface` op, reads of it
  /// for the result element at `position`. The op's maps are cached, so it must
  /// not change while this object lives.
  Access getAccess(OpOperand &use, AffineExpr position);

  /// Narrows `access` to where `constraint`, which need not be canonical,
  /// holds.
  void constrain(Access &access, IndexConstraint constraint);

  /// Returns `access` with a variable replaced by `value`.
  Access substitute(const Access &access, AffineExpr variable, int64_t value);

  /// Returns the variables that `op` loops over for each result element,
  /// outermost first. They are the same for every position.
  ArrayRef<AffineExpr> getLoopVariables(Operation *op);

  /// Returns how many terms `op` combines for each result element.
  int64_t getTripCount(Operation *op);

private:
  struct OpIndexing {
    SmallVector<IndexingMap> maps;
    /// For each symbol: its loop variable, or null for a run-time symbol.
    SmallVector<AffineExpr> symbols;
    SmallVector<AffineExpr> loopVariables;
    int64_t tripCount = 1;
  };

  const OpIndexing &getIndexing(Operation *op);
  AffineExpr makeVariable(Variable variable);
  AffineExpr limitSize(AffineExpr position);

  void accumulate(AffineExpr expr, int64_t factor, LinearForm &sum);
  LinearForm flatten(AffineExpr expr);
  void canonicalize(LinearForm &form);
  void normalize(LinearForm &form);
  bool recombine(LinearForm &form);
  LinearForm extractMultiples(LinearForm &form, int64_t divisor);
  LinearForm makeTerm(AffineExprKind kind, LinearForm form, int64_t divisor);
  AffineExpr build(LinearForm form);
  Interval getRange(const LinearForm &form);
  LinearForm divide(LinearForm form, int64_t divisor);
  LinearForm modulo(LinearForm form, int64_t divisor);
  int64_t findCommonFactor(const LinearForm &form, int64_t divisor);
  unsigned getOrder(AffineExpr term);

  MLIRContext *context;
  SmallVector<Variable> variables;
  DenseMap<AffineExpr, LinearForm> forms;
  DenseMap<AffineExpr, Interval> ranges;
  /// Orders the terms of a sum, by first appearance.
  DenseMap<AffineExpr, unsigned> termOrder;
  DenseMap<AffineExpr, AffineExpr> definedVariables, hiddenOperands;
  DenseMap<std::tuple<Value, AffineExpr, int64_t, int64_t>, AffineExpr>
      runtimeVariables;
  DenseMap<Operation *, std::unique_ptr<OpIndexing>> indexings;
};

} // namespace mlir::hlogpu

#endif // HLOGPU_ANALYSIS_INDEXING_INDEXSPACE_H
