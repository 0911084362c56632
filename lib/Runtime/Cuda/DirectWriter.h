//===- DirectWriter.h - PTX that stands in for a library --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_DIRECTWRITER_H
#define HLOGPU_LIB_RUNTIME_CUDA_DIRECTWRITER_H

#include "HloGpu/Runtime/Array.h"

#include <sstream>

namespace mlir::hlogpu::runtime::cuda {

/// Writes a kernel in which each thread sums one element of the result, in
/// `%sum`. Such a kernel is slow, and runs the calls that a library has no
/// algorithm for. The driver compiles it.
class DirectWriter {
public:
  static constexpr uint32_t threads = 256;

  /// A 64-bit register that counts up to `size`.
  struct Index {
    std::string name;
    int64_t size;
  };
  using Indices = std::vector<Index>;

  /// Returns the type in which elements of `type` are summed.
  static ElementType getSumType(ElementType type);

  static uint64_t getBlocks(uint64_t elements) {
    return (elements + threads - 1) / threads;
  }

protected:
  /// Starts a kernel that takes the address of each of `arrays`.
  DirectWriter(const char *name, std::initializer_list<const char *> arrays,
               ElementType resultType);

  void line(const auto &...parts) { ((text << "  ") << ... << parts) << ";\n"; }

  /// Returns the PTX literal for `number`.
  static std::string spell(float number);

  /// Gives `indices` those of the thread's element, or else ends the thread.
  void splitThreadNumber(const Indices &indices);

  /// A loop makes one trip at least. `next_NAME` labels the end of a trip.
  void openLoop(const Index &index);
  void closeLoop(const Index &index);

  /// Reads element number `%at` of `array` into `target`: `%lhs` or `%rhs`.
  void load(const char *target, const std::string &array, ElementType type);

  /// Adds `%lhs * %rhs` to the sum.
  void addProduct();
  /// Adds element number `%at` of `array`, which has the result's type.
  void addElement(const std::string &array);

  /// Stores the sum as element number `%at` of `array`, and returns the PTX.
  std::string finish(const std::string &array);

  /// The type of the sum, or of its parts, as PTX spells it.
  const std::string real;

private:
  void locate(const std::string &array, ElementType type);
  void loadFloat8(const char *target, ElementType type);
  void roundToBFloat();

  ElementType resultType;
  std::ostringstream text;
};

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_DIRECTWRITER_H
