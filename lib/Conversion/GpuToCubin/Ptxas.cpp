//===- Ptxas.cpp - Runs NVIDIA's assembler --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ptxas.h"

#include "Batches.h"
#include "PrintToFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::hlogpu;
using llvm::createStringError;

namespace {

/// A file that child processes inherit. It is in no folder, so that not even a
/// kill leaves it behind.
class MemoryFile {
public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor); }

  std::string read() const {
    auto buffer = llvm::MemoryBuffer::getFileAsStream(path);
    return buffer ? (*buffer)->getBuffer().str() : "";
  }

  const int descriptor = memfd_create("hlogpu", /*flags=*/0);
  const std::string path = "/proc/self/fd/" + std::to_string(descriptor);
};

} // namespace

/// Returns the start of `log`, which may repeat one error for every
/// instruction.
static std::string getFirstLines(StringRef log) {
  constexpr size_t mostLines = 5;
  SmallVector<StringRef> lines;
  log.trim().split(lines, '\n', mostLines);
  return llvm::join(ArrayRef(lines).take_front(mostLines), "\n");
}

/// Returns the sum of the numbers in `log` that `unit` follows, if there is
/// any.
static std::optional<int64_t> sumCounts(StringRef log, StringRef unit) {
  std::optional<int64_t> sum;
  for (size_t at = log.find(unit); at != StringRef::npos;
       at = log.find(unit, at + 1))
    if (int64_t count = 0;
        llvm::to_integer(log.take_front(at).rsplit(' ').second, count))
      sum = sum.value_or(0) + count;
  return sum;
}

/// Returns whether `bytes` are an ELF file up to its tables, which come last.
static bool isWholeCubin(StringRef bytes) {
  llvm::ELF::Elf64_Ehdr header;
  if (bytes.size() < sizeof(header))
    return false;
  std::memcpy(&header, bytes.data(), sizeof(header));
  return header.checkMagic() &&
         header.e_shoff + size_t(header.e_shnum) * header.e_shentsize <=
             bytes.size() &&
         header.e_phoff + size_t(header.e_phnum) * header.e_phentsize <=
             bytes.size();
}

/// Returns the environment for `ptxas`. Its page faults take a sixth of its
/// time, so glibc is asked for a heap of huge pages that never shrinks.
static SmallVector<StringRef> getEnvironment() {
  SmallVector<StringRef> variables;
  for (char **variable = environ; variable && *variable; ++variable)
    variables.push_back(*variable);
  if (!std::getenv("GLIBC_TUNABLES"))
    variables.push_back(
        "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x1000000:"
        "glibc.malloc.mmap_threshold=0x2000000:"
        "glibc.malloc.trim_threshold=0x40000000");
  return variables;
}

/// Returns the part of `log` that is about the kernel `name`.
static StringRef getPartOfLog(StringRef log, StringRef name) {
  constexpr StringLiteral heading = "Compiling entry function '";
  return log.split((heading + name + "'").str()).second.split(heading).first;
}

llvm::Expected<std::vector<Cubin>> hlogpu::runPtxas(StringRef ptxas,
                                                    ArrayRef<StringRef> batch,
                                                    StringRef chip,
                                                    bool lineInfo) {
  MemoryFile input, output, logFile;
  if (llvm::Error error = printToFile(input.path, joinModules(batch)))
    return error;
  SmallVector<StringRef> arguments = {
      ptxas, "--verbose", "--gpu-name", chip, input.path, "-o", output.path};
  if (lineInfo)
    arguments.push_back("--generate-line-info");
  std::string failure;
  bool hasNotStarted = false;
  int status = llvm::sys::ExecuteAndWait(
      ptxas, arguments, getEnvironment(),
      {StringRef(), StringRef(logFile.path), StringRef(logFile.path)},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &failure, &hasNotStarted);
  // While SIGCHLD is ignored, a child ends without a status.
  bool isStatusLost = status == -1 && !hasNotStarted && errno == ECHILD;
  std::string log = logFile.read();
  if (status < 0 && !isStatusLost)
    return createStringError("cannot run " + ptxas + " to its end: " + failure);
  if (status > 0)
    return createStringError(ptxas + " failed with status " + Twine(status) +
                             ": " + getFirstLines(log));

  auto bytes = std::make_shared<std::string>(output.read());
  if (!isWholeCubin(*bytes))
    return createStringError(ptxas + " wrote no cubin" +
                             (log.empty() ? "" : ": ") + getFirstLines(log));
  std::vector<Cubin> cubins;
  for (StringRef module : batch) {
    StringRef part = batch.size() == 1
                         ? StringRef(log)
                         : getPartOfLog(log, getEntryName(module));
    std::optional<int64_t> registers = sumCounts(part, " registers"),
                           stores = sumCounts(part, " bytes spill stores"),
                           loads = sumCounts(part, " bytes spill loads");
    if (!registers || !stores || !loads)
      return createStringError("cannot find the counts of registers and spills "
                               "in what " +
                               ptxas + " printed: " + getFirstLines(log));
    cubins.push_back({bytes, *registers,
                      sumCounts(part, " bytes smem").value_or(0),
                      *stores + *loads});
  }
  return cubins;
}
