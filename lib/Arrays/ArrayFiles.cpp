//===- ArrayFiles.cpp - A run's arrays as .npy files ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Arrays/ArrayFiles.h"

#include "HloGpu/Arrays/Npy.h"
#include "HloGpu/Arrays/Npz.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <unistd.h>

namespace mlir::hlogpu::runtime {
namespace {

/// An array that is not decoded yet: a `.npy` file, or an archive's entry.
struct StoredArray {
  std::string name;
  std::shared_ptr<const std::string> file;
  std::optional<NpzEntry> entry;
};

using Entries = std::map<std::string_view, NpzEntry>;

} // namespace

/// Returns the entries `PREFIX0`, `PREFIX1`, ... up to the first gap.
static std::vector<NpzEntry> findSeries(const Entries &entries,
                                        const std::string &prefix) {
  std::vector<NpzEntry> series;
  while (true) {
    auto found = entries.find(prefix + std::to_string(series.size()));
    if (found == entries.end())
      return series;
    series.push_back(found->second);
  }
}

static std::string listNames(const Entries &entries) {
  constexpr size_t longest = 200;
  std::string names;
  for (const auto &[name, entry] : entries) {
    if (names.size() > longest)
      return names + ", ...";
    names.append(names.empty() ? "" : ", ").append(name.substr(0, longest));
  }
  return names;
}

/// Returns the arrays that `name` stands for, or without one the whole archive.
/// Only numbers say in which order arrays are meant.
static Result<std::vector<NpzEntry>>
selectEntries(std::string_view archive,
              const std::optional<std::string> &name) {
  HLOGPU_TRY_VALUE(listed, parseNpz(archive));
  Entries entries;
  for (const NpzEntry &entry : listed)
    entries[entry.name] = entry;
  if (entries.empty())
    return Status::error("the archive holds no .npy arrays");
  if (auto found = name ? entries.find(*name) : entries.begin();
      found != entries.end() && (name || entries.size() == 1))
    return std::vector{found->second};

  std::string first(entries.begin()->first);
  std::vector<NpzEntry> series =
      findSeries(entries, name.value_or(first.substr(0, first.size() - 1)));
  if (name && series.empty())
    return Status::error("the archive has no array '", *name, "', but ",
                         listNames(entries));
  if (!name && series.size() != entries.size())
    return Status::error("the order of its arrays is unknown; name each as "
                         "FILE.npz:NAME, from ",
                         listNames(entries));
  return series;
}

/// Splits `FILE:NAME`, unless all of it names a file.
static std::pair<std::string, std::optional<std::string>>
splitName(const std::string &path) {
  std::error_code failure;
  if (!std::filesystem::exists(path, failure))
    for (size_t at = path.find(':'); at != std::string::npos;
         at = path.find(':', at + 1))
      if (std::string file = path.substr(0, at);
          file == "-" || std::filesystem::exists(file, failure))
        return {file, path.substr(at + 1)};
  return {path, std::nullopt};
}

/// Appends the arrays that `paths` stand for, and reads each file once.
static Status findArrays(std::span<const std::string> paths,
                         std::vector<StoredArray> &arrays) {
  std::map<std::string, std::shared_ptr<const std::string>> files;
  for (const std::string &path : paths) {
    auto [file, name] = splitName(path);
    std::shared_ptr<const std::string> &contents = files[file];
    if (!contents) {
      HLOGPU_TRY_VALUE(bytes, readFile(file));
      contents = std::make_shared<const std::string>(std::move(bytes));
    }
    if (!isNpz(*contents)) {
      if (name)
        return Status::error(file, ": not a .npz archive");
      arrays.push_back({file, contents});
      continue;
    }
    Result<std::vector<NpzEntry>> entries = selectEntries(*contents, name);
    HLOGPU_TRY(entries.status().within(file));
    for (const NpzEntry &entry : *entries)
      arrays.push_back({file + ":" + std::string(entry.name), contents, entry});
  }
  return {};
}

/// Decodes one array, and gives each device its part.
static Status readStacked(const StoredArray &stored, const ArrayType &type,
                          std::vector<std::vector<Array>> &arrays) {
  ArrayType expected = type.stack(arrays.size());
  if (!expected.isValid())
    return Status::error("no file can hold ", expected.str());
  Result<Array> stacked = stored.entry ? stored.entry->read(expected)
                                       : parseNpy(*stored.file, expected);
  HLOGPU_TRY(stacked.status().within(stored.name));
  if (arrays.size() == 1) {
    arrays.front().push_back(std::move(*stacked));
    return {};
  }
  size_t size = type.getByteSize();
  for (size_t device = 0; device < arrays.size(); ++device)
    std::copy_n(stacked->data() + device * size, size,
                arrays[device].emplace_back(type).data());
  return {};
}

static std::string formatStacked(std::span<const std::vector<Array>> arrays,
                                 size_t index) {
  const Array &first = arrays.front()[index];
  if (arrays.size() == 1)
    return formatNpy(first);
  Array stacked(first.getType().stack(arrays.size()));
  std::byte *next = stacked.data();
  for (const std::vector<Array> &ofDevice : arrays)
    next = std::copy_n(ofDevice[index].data(), first.getByteSize(), next);
  return formatNpy(stacked);
}

Result<std::vector<std::vector<Array>>>
readArrayFiles(std::span<const std::string> paths,
               std::span<const ArrayType> types, size_t numDevices,
               std::string_view role, std::optional<size_t> *culprit) {
  auto blame = [&](size_t index, const Status &status) {
    if (!status.ok() && culprit && index < types.size())
      *culprit = index;
    return status.within(role, " ", index);
  };
  std::vector<StoredArray> stored;
  Status found = findArrays(paths, stored);
  HLOGPU_TRY(blame(stored.size(), found));
  if (stored.size() != types.size())
    return Status::error("wrong ", role, " count: expected ", types.size(),
                         ", but got ", stored.size());
  std::vector<std::vector<Array>> arrays(numDevices);
  for (size_t i = 0; i < types.size(); ++i) {
    HLOGPU_TRY(blame(i, readStacked(stored[i], types[i], arrays)));
    stored[i].file.reset();
  }
  return arrays;
}

/// Returns `directory` and its parents, as far as they are missing.
static std::vector<std::filesystem::path>
findMissing(std::filesystem::path directory) {
  std::vector<std::filesystem::path> missing;
  std::error_code failure;
  for (; directory.has_relative_path() &&
         !std::filesystem::exists(directory, failure);
       directory = directory.parent_path())
    missing.push_back(directory);
  return missing;
}

Status writeArrayFiles(const std::string &directory,
                       std::span<const std::vector<Array>> arrays,
                       std::span<const FileContents> others) {
  std::vector<std::string> contents(arrays.empty() ? 0 : arrays.front().size());
  std::vector<FileContents> files(others.begin(), others.end());
  for (size_t i = 0; i < contents.size(); ++i) {
    contents[i] = formatStacked(arrays, i);
    files.push_back(
        {directory + "/" + std::to_string(i) + ".npy", contents[i]});
  }

  std::vector<std::filesystem::path> missing = findMissing(directory);
  std::error_code failure;
  std::filesystem::create_directories(directory, failure);
  Status written = failure ? Status::error("cannot make the directory '",
                                           directory, "': ", failure.message())
                           : writeFiles(files);
  if (!written.ok())
    for (const std::filesystem::path &made : missing)
      rmdir(made.c_str());
  return written;
}

} // namespace mlir::hlogpu::runtime
