//===- File.cpp - Reads and writes whole files ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/File.h"

#include <cerrno>
#include <charconv>
#include <fcntl.h>
#include <filesystem>
#include <list>
#include <random>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>
#include <vector>

namespace mlir::hlogpu::runtime {
namespace {

/// Returns the failure that `errno` describes.
Status getSystemError(const char *verb, const std::string &path) {
  std::string reason = std::generic_category().message(errno);
  return Status::error("cannot ", verb, " '", path, "': ", reason);
}

/// An open file, or a failure to open one.
class Descriptor {
public:
  Descriptor(const std::string &path, int flags)
      : number(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  explicit Descriptor(int original) : number(dup(original)) {}
  Descriptor(const Descriptor &) = delete;
  ~Descriptor() {
    int pending = errno;
    if (isOpen())
      close(number);
    errno = pending;
  }

  bool isOpen() const { return number >= 0; }
  int get() const { return number; }

  bool writeAll(std::string_view bytes) const {
    while (isOpen() && !bytes.empty()) {
      ssize_t count = write(number, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR)
        return false;
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
    return isOpen();
  }

  /// Network file systems report a full disk only here.
  bool finish() { return close(std::exchange(number, -1)) == 0; }

private:
  int number;
};

/// The next contents of a regular file, kept beside it under another name.
class StagedFile {
public:
  explicit StagedFile(const std::string &path) : path(path) {
    // Replace the file that a symbolic link names, and not the link.
    std::error_code failure;
    target = std::filesystem::weakly_canonical(path, failure);
    if (failure || !target.has_parent_path())
      target = std::filesystem::path(".") / path;
    temporary =
        target.parent_path() / (".hlogpu-" + std::to_string(getpid()) + "-" +
                                std::to_string(std::random_device()()));
  }
  StagedFile(const StagedFile &) = delete;
  ~StagedFile() { unlink(temporary.c_str()); }

  /// A file that has no name yet vanishes with a kill.
  Status write(std::string_view contents) {
    bytes = contents;
    unnamed.emplace(target.parent_path(), O_TMPFILE | O_WRONLY);
    if (!unnamed->isOpen())
      return name();
    return fill(*unnamed) ? Status() : getSystemError("write", path);
  }

  /// Puts the contents under the temporary name, unless they are there.
  Status name() {
    if (!unnamed)
      return {};
    std::string self = "/proc/self/fd/" + std::to_string(unnamed->get());
    bool isWhole = false;
    if (unnamed->isOpen() &&
        linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary.c_str(),
               AT_SYMLINK_FOLLOW) == 0) {
      isWhole = unnamed->finish();
    } else {
      Descriptor named(temporary, O_CREAT | O_EXCL | O_WRONLY);
      isWhole = fill(named) && named.finish();
    }
    unnamed.reset();
    return isWhole ? Status() : getSystemError("write", path);
  }

  Status commit() {
    if (rename(temporary.c_str(), target.c_str()) != 0)
      return getSystemError("write", path);
    return {};
  }

private:
  /// Who could not read the older file cannot read this one either.
  bool fill(const Descriptor &file) const {
    if (struct stat older; file.isOpen() && stat(target.c_str(), &older) == 0)
      fchmod(file.get(), older.st_mode & 0777);
    return file.writeAll(bytes);
  }

  std::string path;
  std::filesystem::path target, temporary;
  std::string_view bytes;
  std::optional<Descriptor> unnamed;
};

/// Returns the descriptor of this process that `path` stands for, if any. It
/// may be open on a file that others write to as well.
std::optional<int> findOwnDescriptor(std::string_view path) {
  if (path == "-" || path == "/dev/stdout")
    return STDOUT_FILENO;
  if (path == "/dev/stderr")
    return STDERR_FILENO;
  for (std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (!path.starts_with(folder))
      continue;
    int number = 0;
    const char *end = path.data() + path.size();
    auto read = std::from_chars(path.data() + folder.size(), end, number);
    if (read.ec == std::errc() && read.ptr == end)
      return number;
  }
  return std::nullopt;
}

/// Returns whether `path` names something that renaming must not replace.
bool isStream(const std::string &path) {
  struct stat facts;
  return findOwnDescriptor(path) ||
         (stat(path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode));
}

} // namespace

Result<std::string> readFile(const std::string &path, uint64_t maxBytes) {
  Descriptor file =
      path == "-" ? Descriptor(STDIN_FILENO) : Descriptor(path, O_RDONLY);
  struct stat facts;
  if (!file.isOpen() || fstat(file.get(), &facts) != 0)
    return getSystemError("read", path);
  Status tooLarge =
      Status::error("cannot read '", path, "': it is beyond the limit of ",
                    maxBytes, " bytes");
  uint64_t size = S_ISREG(facts.st_mode) ? facts.st_size : 0;
  if (size > maxBytes)
    return tooLarge;
  std::string bytes;
  bytes.reserve(size);
  std::vector<char> chunk(1 << 16);
  while (ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count > 0 && bytes.size() + count > maxBytes)
      return tooLarge;
    if (count > 0)
      bytes.append(chunk.data(), count);
    else if (errno != EINTR)
      return getSystemError("read", path);
  }
  return bytes;
}

Status writeFiles(std::span<const FileContents> files) {
  std::list<StagedFile> staged;
  std::vector<const FileContents *> streams;
  for (const FileContents &file : files) {
    if (isStream(file.path)) {
      streams.push_back(&file);
      continue;
    }
    HLOGPU_TRY(staged.emplace_back(file.path).write(file.bytes));
    // Each file without a name takes a descriptor.
    constexpr size_t mostUnnamed = 64;
    if (staged.size() > mostUnnamed)
      HLOGPU_TRY(staged.back().name());
  }
  for (const FileContents *file : streams) {
    std::optional<int> own = findOwnDescriptor(file->path);
    Descriptor stream =
        own ? Descriptor(*own) : Descriptor(file->path, O_WRONLY);
    if (!stream.writeAll(file->bytes))
      return getSystemError("write", file->path);
  }
  for (StagedFile &file : staged)
    HLOGPU_TRY(file.name());
  for (StagedFile &file : staged)
    HLOGPU_TRY(file.commit());
  return {};
}

Status writeFile(const std::string &path, std::string_view bytes) {
  FileContents file{path, bytes};
  return writeFiles({&file, 1});
}

} // namespace mlir::hlogpu::runtime
