//===- MemoryLimit.h - The option `memory-limit` ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_TRANSFORMS_UTILS_MEMORYLIMIT_H
#define HLOGPU_TRANSFORMS_UTILS_MEMORYLIMIT_H

#include "HloGpu/Runtime/ByteSize.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::hlogpu {

/// A count of bytes that is spelled like "4096" or "1.5GB". A negative one is
/// no limit.
struct MemoryLimit {
  MemoryLimit(int64_t bytes = -1) : bytes(bytes) {}
  operator int64_t() const { return bytes; }

  int64_t bytes;
};

} // namespace mlir::hlogpu

template <>
class llvm::cl::parser<mlir::hlogpu::MemoryLimit>
    : public basic_parser<mlir::hlogpu::MemoryLimit> {
public:
  using basic_parser::basic_parser;

  bool parse(Option &option, StringRef, StringRef text,
             parser_data_type &limit) {
    if (!text.getAsInteger(10, limit.bytes))
      return false;
    std::optional<int64_t> bytes = mlir::hlogpu::runtime::parseByteSize(text);
    limit = bytes.value_or(-1);
    return !bytes && option.error("'" + text +
                                  "' is not a size such as 4096, 512MiB or "
                                  "1.5GB");
  }
  StringRef getValueName() const override { return "bytes"; }
  void printOptionDiff(const Option &option, parser_data_type, const OptVal &,
                       size_t width) const {
    printOptionNoValue(option, width);
  }
};

#endif // HLOGPU_TRANSFORMS_UTILS_MEMORYLIMIT_H
