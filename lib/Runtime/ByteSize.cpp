//===- ByteSize.cpp - Sizes as people write them --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/ByteSize.h"

#include <cctype>
#include <charconv>
#include <cmath>

static std::optional<double> getUnitBytes(std::string_view unit) {
  if (unit.empty() || unit == "B")
    return 1;
  size_t index = std::string_view("KMGT").find(
      std::toupper(static_cast<unsigned char>(unit.front())));
  std::string_view rest = unit.substr(1);
  if (index == std::string_view::npos ||
      (!rest.empty() && rest != "iB" && rest != "B"))
    return std::nullopt;
  return std::pow(rest == "B" ? 1000 : 1024, index + 1);
}

std::optional<int64_t>
mlir::hlogpu::runtime::parseByteSize(std::string_view text) {
  std::string_view digits =
      text.substr(0, text.find_first_not_of("0123456789."));
  std::optional<double> unit = getUnitBytes(text.substr(digits.size()));
  const char *end = digits.data() + digits.size();
  double number = 0;
  auto read = std::from_chars(digits.data(), end, number);
  if (!unit || read.ec != std::errc() || read.ptr != end ||
      number * *unit >= 0x1p63)
    return std::nullopt;
  return static_cast<int64_t>(number * *unit);
}
