//===- Page.cpp - Writes an explanation as HTML ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The page is one custom element, with the explanation as JSON in an attribute,
// and the script that defines the element. Nothing from the program is written
// anywhere else but in the title, and the script only makes text nodes of it.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Tools/Explanation.h"

#include "HloGpu/Dialect/Origin.h"
#include "HloGpu/Dialect/Program.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::hlogpu;

static constexpr StringLiteral kScript =
#include "page.js.inc"
    ;
static constexpr StringLiteral kStyle =
#include "page.css.inc"
    ;

/// A line may hold a whole constant, or the whole program.
static constexpr size_t kLongestText = 240;

/// Returns `text` as valid UTF-8, and not too long.
static std::string tidy(StringRef text) {
  std::string start = text.take_front(kLongestText).str();
  return llvm::json::fixUTF8(start) + (text.size() > kLongestText ? "..." : "");
}

static std::string getName(Location loc, StringRef fallback) {
  auto named = loc->findInstanceOf<NameLoc>();
  return tidy(named ? named.getName().getValue() : fallback);
}

/// Returns the type as in "f32[8,128]".
static std::string spellType(Value value) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << getElementType(value) << '[';
  llvm::interleave(getShape(value), os, ",");
  os << ']';
  return text;
}

/// Returns the instruction at `place`, or nothing if that is not loaded.
static StringRef quote(const llvm::SourceMgr *sourceMgr, FileLineColLoc place) {
  if (!sourceMgr || sourceMgr->getNumBuffers() == 0 || !place ||
      place.getLine() == 0)
    return {};
  const auto &file = sourceMgr->getBufferInfo(sourceMgr->getMainFileID());
  const char *start = file.getPointerForLineNumber(place.getLine());
  if (!start || file.Buffer->getBufferIdentifier() != place.getFilename())
    return {};
  StringRef rest(start, file.Buffer->getBufferEnd() - start);
  if (place.getColumn() > kLongestText / 2)
    rest = rest.substr(place.getColumn() - 1);
  StringRef line = rest.take_front(2 * kLongestText).split('\n').first;
  return line.split(", metadata={").first.trim();
}

static StringRef getFamily(Operation *op) {
  auto fusion = dyn_cast<FusionOp>(op);
  TilingAttr tiling = fusion ? fusion.getTilingAttr() : nullptr;
  return tiling ? stringifyKernelFamily(tiling.getFamily()) : "";
}

namespace {

/// Writes the JSON that page.js describes.
class DataWriter {
public:
  DataWriter(raw_ostream &os, const llvm::SourceMgr *sourceMgr)
      : json(os), sourceMgr(sourceMgr) {}

  void write(const Explanation &explanation, const Report &report);

private:
  void write(const Explanation::Step &step);
  void writeValue(Value value);
  void writeLine(Operation *op);
  unsigned getValueNumber(Value value);
  unsigned getLineNumber(Operation *op);

  template <typename Range, typename WriteElement>
  void writeObjects(StringRef key, Range &&range, WriteElement writeElement) {
    json.attributeArray(key, [&] {
      for (const auto &element : range)
        json.object([&] { writeElement(element); });
    });
  }

  llvm::json::OStream json;
  const llvm::SourceMgr *sourceMgr;
  /// What the steps refer to by number. One op stands for all with its line.
  llvm::MapVector<Value, unsigned> values;
  llvm::MapVector<const void *, std::pair<unsigned, Operation *>> lines;
};

} // namespace

unsigned DataWriter::getValueNumber(Value value) {
  return values.try_emplace(value, values.size()).first->second;
}

unsigned DataWriter::getLineNumber(Operation *op) {
  Location loc = op->getLoc();
  if (auto own = dyn_cast<OpaqueLoc>(loc))
    loc = own.getFallbackLocation();
  const void *key = isa<UnknownLoc>(loc) ? op : loc.getAsOpaquePointer();
  return lines.try_emplace(key, lines.size(), op).first->second.first;
}

void DataWriter::writeValue(Value value) {
  Value inner = getInnermostValue(value);
  Operation *op = inner.getDefiningOp();
  json.attribute(
      "name",
      getName(inner.getLoc(), op ? op->getName().stripDialect() : "argument"));
  json.attribute("opName", tidy(Origin::of(inner.getLoc()).opName));
  json.attribute("type", spellType(value));
  json.attribute("bytes", getByteSize(value));
  json.attribute("space",
                 stringifyMemorySpace(getAssignedBuffer(value).getSpace()));
}

void DataWriter::writeLine(Operation *op) {
  auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
  json.attribute("line", place ? place.getLine() : 0);
  std::string text = quote(sourceMgr, place).str();
  if (text.empty()) {
    StringRef opcode = op->getName().stripDialect();
    text = llvm::formatv(
        "{0} = {1} {2}", getName(op->getLoc(), "_"),
        op->getNumResults() ? spellType(op->getResult(0)) : "()", opcode);
  }
  json.attribute("text", tidy(text));
  Origin origin = Origin::of(op->getLoc());
  if (!origin.opName.empty())
    json.attribute("opName", tidy(origin.opName));
  if (origin.source) {
    json.attribute("modelFile", tidy(origin.source.getFilename()));
    json.attribute("modelLine", origin.source.getLine());
  }
}

void DataWriter::write(const Explanation::Step &step) {
  json.attribute("op", step.op->getName().stripDialect());
  json.attribute("name", getName(step.op->getLoc(), ""));
  json.attribute("parent", step.parent);
  json.attribute("last", step.last);
  json.attribute("runs", clampForJson(step.runs));
  json.attribute("seconds", clampForJson(step.seconds));
  json.attribute("read", step.traffic.readBytes);
  json.attribute("written", step.traffic.writtenBytes);
  if (LaunchOp launch = step.launch) {
    json.attribute("kernel", launch.getKernel());
    json.attribute("family", getFamily(step.op));
    json.attribute("blocks", launch.getBlocks());
    json.attribute("threads", launch.getThreads());
    json.attribute("dynamicShared", launch.getSharedBytes());
  }
  if (auto pack = dyn_cast<PackOp>(step.op))
    json.attribute("members",
                   llvm::range_size(pack.getBody().getOps<FusionOp>()));

  llvm::SetVector<unsigned> numbers;
  for (Operation *op : step.ops)
    numbers.insert(getLineNumber(op));
  json.attribute("lines", llvm::json::Array(numbers));
  writeObjects("inputs", step.inputs, [&](const Explanation::Input &input) {
    json.attribute("value", getValueNumber(input.value));
    json.attribute("writer", input.writer);
  });
  writeObjects("notes", step.notes, [&](const Explanation::Note &note) {
    json.attribute("pass", note.pass);
    json.attribute("text", tidy(note.text));
    json.attribute("missed", note.isMissed);
    json.attribute("other", note.other);
  });
}

void DataWriter::write(const Explanation &explanation, const Report &report) {
  json.object([&] {
    json.attribute("name", tidy(explanation.name));
    json.attributeBegin("report");
    json.rawValue([&](raw_ostream &os) { report.writeJson(os); });
    json.attributeEnd();
    writeObjects("steps", explanation.steps,
                 [&](const Explanation::Step &step) { write(step); });
    writeObjects("temporaries", explanation.temporaries,
                 [&](const Explanation::Temporary &temporary) {
                   json.attribute("value", getValueNumber(temporary.value));
                   json.attribute("first", temporary.first);
                   json.attribute("last", temporary.last);
                 });
    writeObjects("values", llvm::make_first_range(values),
                 [&](Value value) { writeValue(value); });
    writeObjects("lines", llvm::make_second_range(lines),
                 [&](const auto &line) { writeLine(line.second); });
  });
}

/// Writes `text` so that it is safe as content, and between single quotes.
static void writeEscaped(raw_ostream &os, StringRef text) {
  for (char c : text) {
    if (StringRef("&<>'").contains(c))
      os << "&#" << int(c) << ';';
    else
      os << c;
  }
}

std::string hlogpu::renderPage(const Explanation &explanation,
                               const Report &report,
                               const llvm::SourceMgr *sourceMgr) {
  std::string data, page;
  llvm::raw_string_ostream dataStream(data), os(page);
  DataWriter(dataStream, sourceMgr).write(explanation, report);
  // A notebook may hold the pages of several releases, each with its script.
  std::string tag =
      "hlogpu-explanation-" +
      llvm::utohexstr(llvm::xxh3_64bits(kScript) ^ llvm::xxh3_64bits(kStyle),
                      /*LowerCase=*/true);

  os << "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width\">\n<title>";
  writeEscaped(os, tidy(explanation.name));
  os << " - HloGpu</title>\n<" << tag << " data-program='";
  writeEscaped(os, data);
  os << "'>Launches: " << report.executedLaunches
     << ". Distinct kernels: " << report.kernels.size()
     << ". The explanation needs JavaScript, and in a notebook, trust.</" << tag
     << ">\n<script>\n(function () {\n"
     << kScript << "defineElement(" << llvm::json::Value(tag) << ", "
     << llvm::json::Value(kStyle) << ");\n})();\n</script>\n";
  return page;
}
