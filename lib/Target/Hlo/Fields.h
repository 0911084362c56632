//===- Fields.h - The values of HLO's attributes ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TARGET_HLO_FIELDS_H
#define HLOGPU_LIB_TARGET_HLO_FIELDS_H

#include "HloGpu/Dialect/HloGpuAttrs.h"
#include "Keywords.h"
#include "Syntax.h"

namespace mlir::hlogpu::hlo {

/// A way down through nested tuples, as in `{1, 0}`.
using ShapeIndex = SmallVector<int64_t>;

/// A part of a parameter or of an operand, as in `(2, {1})`.
struct InputPart {
  int64_t number = 0;
  ShapeIndex index;
};

/// Says that a part of the result shares the buffer of a part of an input.
struct Alias {
  ShapeIndex output;
  InputPart input;
};

/// Interprets the fields of an instruction or of the header, and notes which of
/// them were asked for. A missing or malformed field is reported to the source,
/// and gives a neutral value.
class FieldReader {
public:
  /// `owner` names the instruction at `position` in errors.
  FieldReader(Source &source, ArrayRef<Field> fields, StringRef owner,
              const char *position)
      : source(source), fields(fields), owner(owner), position(position) {}

  /// Returns the field, or null.
  const Field *take(StringRef name);
  /// Like `take`, but a missing field is an error.
  const Field *require(StringRef name);
  void ignore(ArrayRef<StringRef> names);
  /// Reports a field that nothing has asked for.
  void refuseUnknown();

  /// Has `readValue` read the whole value of `field`, unless that is null.
  void read(const Field *field, function_ref<void(Lexer &)> readValue);

  int64_t getInteger(StringRef name);
  std::optional<int64_t> getOptionalInteger(StringRef name);
  float getFloat(StringRef name);
  bool getBool(StringRef name, bool fallback = false);
  SmallVector<int64_t> getList(StringRef name);
  SmallVector<int64_t> getOptionalList(StringRef name);
  /// Returns the one entry of `dimensions`.
  int64_t getDimension();
  /// Returns the contents of a string, or any other value as it is written.
  std::optional<std::string> getOptionalString(StringRef name);
  /// Returns null after an error.
  const Computation *getComputation(StringRef name);

  /// Returns the enumerator that `field` spells, or the first if it is null.
  template <typename Enum>
  Enum getEnum(const Field *field, ArrayRef<StringLiteral> keywords) {
    size_t index = 0;
    read(field, [&](Lexer &lexer) { index = readKeyword(lexer, keywords); });
    return static_cast<Enum>(index);
  }

  /// Returns the highest of `operand_precision`.
  Precision getPrecision();
  /// Returns `window`. Only a caller that passes `reversed` accepts reversals.
  WindowAttr getWindow(SmallVectorImpl<int64_t> *reversed = nullptr);
  /// Returns `lhs_batch_dims` and the three lists like it.
  DotDimsAttr getDotDims();
  /// Returns `dim_labels`.
  ConvDimsAttr getConvDims();
  SliceDimsAttr getSliceDims(const SliceDimsNames &names);
  /// Returns the `low_high[_interior]` of each dimension in `padding`.
  SmallVector<std::array<int64_t, 3>> getPadding();
  /// Returns the `[start:limit[:stride]]` of each dimension in `slice`.
  SmallVector<std::array<int64_t, 3>> getSlice();
  /// Reads `{{0}: (1, {}), ...}`.
  SmallVector<Alias> getAliases(StringRef name);
  /// Reads `{(1, {}), ...}`.
  SmallVector<InputPart> getInputParts(StringRef name);

private:
  static size_t readKeyword(Lexer &lexer, ArrayRef<StringLiteral> keywords);

  Source &source;
  ArrayRef<Field> fields;
  StringRef owner;
  const char *position;
  /// A bit for each field.
  uint64_t taken = 0;
};

} // namespace mlir::hlogpu::hlo

#endif // HLOGPU_LIB_TARGET_HLO_FIELDS_H
