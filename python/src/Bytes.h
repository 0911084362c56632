//===- Bytes.h - Python's bytes as strings ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_PYTHON_SRC_BYTES_H
#define HLOGPU_PYTHON_SRC_BYTES_H

#include <nanobind/nanobind.h>
#include <string_view>

namespace mlir::hlogpu::python {

inline std::string_view view(const nanobind::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

inline nanobind::bytes toBytes(std::string_view bytes) {
  return nanobind::bytes(bytes.data(), bytes.size());
}

} // namespace mlir::hlogpu::python

#endif // HLOGPU_PYTHON_SRC_BYTES_H
