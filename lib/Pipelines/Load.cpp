//===- Load.cpp - Reads a program in any of its forms ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Pipelines/Compile.h"
#include "HloGpu/Runtime/File.h"
#include "HloGpu/Target/HloText.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

static constexpr uint64_t kMaxFileBytes = uint64_t{8} << 30;

/// MLIR's parser recurses, and has no limit of its own.
static constexpr int64_t kMaxBracketDepth = 512;

/// Returns whether `text` starts, after its comments, as only MLIR does.
static bool isMlirText(StringRef text) {
  for (text = text.ltrim(); text.starts_with("//"); text = text.ltrim())
    text = text.split('\n').second;
  StringRef word = text.take_while(
      [](char c) { return llvm::isAlnum(c) || StringRef("._-").contains(c); });
  if (word.empty())
    return !text.empty() && StringRef("\"#!{").contains(text.front());
  return llvm::is_contained({"module", "builtin.module", "func.func"}, word);
}

/// Returns the offset of the first bracket in MLIR text that nests too deeply.
static std::optional<size_t> findDeepBracket(StringRef text) {
  int64_t depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at)
        at += text[at] == '\\';
    } else if (text.substr(at).starts_with("//")) {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (text.substr(at).starts_with("->")) {
      ++at;
    } else if (StringRef(")]}>").contains(c)) {
      depth = std::max<int64_t>(depth - 1, 0);
    } else if (StringRef("([{<").contains(c) && ++depth > kMaxBracketDepth) {
      return at;
    }
  }
  return std::nullopt;
}

static const llvm::MemoryBuffer &getMainBuffer(llvm::SourceMgr &sourceMgr) {
  return *sourceMgr.getMemoryBuffer(sourceMgr.getMainFileID());
}

LogicalResult hlogpu::checkNesting(llvm::SourceMgr &sourceMgr,
                                   MLIRContext *context) {
  const llvm::MemoryBuffer &buffer = getMainBuffer(sourceMgr);
  std::optional<size_t> offset =
      isBytecode(buffer) ? std::nullopt : findDeepBracket(buffer.getBuffer());
  if (!offset)
    return success();
  auto [line, column] = sourceMgr.getLineAndColumn(
      SMLoc::getFromPointer(buffer.getBufferStart() + *offset));
  return emitError(FileLineColLoc::get(context, buffer.getBufferIdentifier(),
                                       line, column))
         << "brackets nest deeper than the limit of " << kMaxBracketDepth;
}

StringRef hlogpu::getStableHloAdvice(StringRef contents) {
  if (!contents.contains("stablehlo") && !contents.contains("vhlo"))
    return "";
  return "StableHLO has to be converted to HLO text first: python -c "
         "\"import sys; from jaxlib import _jax; "
         "print(_jax.mlir.mlir_module_to_xla_computation("
         "sys.stdin.buffer.read()).as_hlo_text(True))\" < program.mlir > "
         "program.hlo";
}

/// Parses MLIR, and tells what to do if it turns out to be StableHLO.
static OwningOpRef<ModuleOp> parseMlir(llvm::SourceMgr &sourceMgr,
                                       StringRef contents,
                                       const ParserConfig &config) {
  MLIRContext *context = config.getContext();
  if (failed(hlogpu::checkNesting(sourceMgr, context)))
    return nullptr;
  ScopedDiagnosticHandler advise(context, [&](Diagnostic &diagnostic) {
    StringRef advice = hlogpu::getStableHloAdvice(contents);
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error &&
        !advice.empty())
      diagnostic.attachNote(UnknownLoc::get(context)) << advice;
    // Leave the printing to the next handler.
    return failure();
  });
  return parseSourceFile<ModuleOp>(sourceMgr, config);
}

OwningOpRef<ModuleOp> hlogpu::loadProgram(llvm::SourceMgr &sourceMgr,
                                          MLIRContext *context,
                                          FallbackAsmResourceMap *resources) {
  const llvm::MemoryBuffer &buffer = getMainBuffer(sourceMgr);
  if (runtime::isExecutable(buffer.getBuffer())) {
    emitError(FileLineColLoc::get(context, buffer.getBufferIdentifier(), 1, 1),
              "expected a program, but this is an executable");
    return nullptr;
  }
  if (isBytecode(buffer) || isMlirText(buffer.getBuffer()))
    return parseMlir(
        sourceMgr, buffer.getBuffer(),
        ParserConfig(context, /*verifyAfterParse=*/true, resources));
  return importHlo(sourceMgr, context);
}

std::unique_ptr<llvm::MemoryBuffer>
hlogpu::readProgramFile(StringRef path, MLIRContext *context) {
  runtime::Result<std::string> bytes =
      runtime::readFile(path.str(), kMaxFileBytes);
  if (!bytes.ok()) {
    emitError(UnknownLoc::get(context), bytes.status().message());
    return nullptr;
  }
  StringRef contents = *bytes;
  contents.consume_front("\xEF\xBB\xBF");
  return llvm::MemoryBuffer::getMemBufferCopy(contents,
                                              path == "-" ? "<stdin>" : path);
}

OwningOpRef<ModuleOp> hlogpu::loadProgram(StringRef path,
                                          llvm::SourceMgr &sourceMgr,
                                          MLIRContext *context,
                                          FallbackAsmResourceMap *resources) {
  std::unique_ptr<llvm::MemoryBuffer> buffer = readProgramFile(path, context);
  if (!buffer)
    return nullptr;
  sourceMgr.AddNewSourceBuffer(std::move(buffer), SMLoc());
  return loadProgram(sourceMgr, context, resources);
}
