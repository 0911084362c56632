//===- ArrayFiles.h - A run's arrays as .npy files --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// When several devices run a program, each file holds the arrays of all of
// them, stacked along a leading axis.
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_ARRAYS_ARRAYFILES_H
#define HLOGPU_ARRAYS_ARRAYFILES_H

#include "HloGpu/Runtime/Array.h"
#include "HloGpu/Runtime/File.h"

#include <span>

namespace mlir::hlogpu::runtime {

/// Reads one array for each of `types`, and returns each device's arrays. A
/// path is a `.npy` file, a `.npz` archive of one array or of numbered ones, or
/// `ARCHIVE:NAME` for the array `NAME` or the arrays `NAME0`, `NAME1`, ...
/// Messages call the arrays `role`, such as "input". If one array is at fault,
/// `culprit` gets its index.
Result<std::vector<std::vector<Array>>>
readArrayFiles(std::span<const std::string> paths,
               std::span<const ArrayType> types, size_t numDevices,
               std::string_view role = "input",
               std::optional<size_t> *culprit = nullptr);

/// Writes `directory/0.npy`, `directory/1.npy` and so on, all or none of them,
/// from each device's arrays. Makes the directory if it is missing. `others`
/// are written with them, or not at all.
Status writeArrayFiles(const std::string &directory,
                       std::span<const std::vector<Array>> arrays,
                       std::span<const FileContents> others = {});

} // namespace mlir::hlogpu::runtime

#endif // HLOGPU_ARRAYS_ARRAYFILES_H
