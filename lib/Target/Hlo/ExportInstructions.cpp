//===- ExportInstructions.cpp - The ops of a block as instructions --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Exporter.h"
#include "HloGpu/Dialect/Program.h"
#include "Literals.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::hlo;

static std::string spellTuple(TypeRange types) {
  auto shapes = llvm::map_range(types, [](Type type) { return spell(type); });
  return "(" + llvm::join(shapes, ", ") + ")";
}

/// HLO bundles any number of arrays but one as a tuple.
static std::string spellBundle(TypeRange types) {
  return types.size() == 1 ? spell(types.front()) : spellTuple(types);
}

static std::string spellResults(Operation *op) {
  auto call = dyn_cast<CustomCallOp>(op);
  if (!call || call.getLayouts().empty())
    return spellBundle(op->getResultTypes());
  std::string shapes =
      spellWithLayouts(call, call.getInputs().size(), call.getNumResults());
  return call.getNumResults() == 1 ? shapes : "(" + shapes + ")";
}

static std::string getOpcode(Operation *op) {
  std::string opcode = op->getName().stripDialect().str();
  llvm::replace(opcode, '_', '-');
  return opcode;
}

namespace {

/// Writes the instructions of one block.
class BlockWriter {
public:
  BlockWriter(ModuleWriter &module, Operation *owner)
      : module(module), owner(owner) {}

  std::string write(Block &block, Parameters parameters);

private:
  /// Adds an instruction that takes the `pending` control predecessors.
  StringRef add(StringRef name, StringRef shape, StringRef opcode,
                const Twine &operands, StringRef fields = "");
  StringRef claim(Location loc, StringRef fallback);

  /// Returns the operands' names, and makes their predecessors pending.
  std::string use(ValueRange values);
  std::string useBundle(ValueRange values);
  void awaitDefinitions(ValueRange values);
  /// Names `values`, which the instruction `bundle` gives.
  void define(StringRef bundle, ValueRange values);

  void writeParameters(Block &block, Parameters parameters);
  void writeOp(Operation *op);
  void writeAfter(AfterOp after);
  void writeRoot(Operation *terminator);
  std::string useOperands(Operation *op);
  void printCallees(raw_ostream &os, Operation *op, StringRef name);

  ModuleWriter &module;
  Operation *owner;
  /// The name and the text of each instruction.
  std::vector<std::pair<StringRef, std::string>> lines;
  StringRef root;
  DenseMap<Value, StringRef> valueNames;
  DenseMap<Operation *, StringRef> opNames;
  /// The instructions that the users of an `after` wait for.
  DenseMap<Value, SmallVector<StringRef, 0>> gates;
  SetVector<StringRef> pending;
};

} // namespace

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

StringRef BlockWriter::add(StringRef name, StringRef shape, StringRef opcode,
                           const Twine &operands, StringRef fields) {
  std::string line =
      (name + " = " + shape + " " + opcode + "(" + operands + ")" + fields)
          .str();
  if (!pending.empty())
    line += ", control-predecessors={" + llvm::join(pending, ", ") + "}";
  pending = {};
  lines.emplace_back(name, std::move(line));
  return name;
}

StringRef BlockWriter::claim(Location loc, StringRef fallback) {
  // What is in a region without a name of its own does not take its owner's.
  auto named =
      loc == owner->getLoc() ? NameLoc() : loc->findInstanceOf<NameLoc>();
  return module.claim(named ? named.getName().getValue() : fallback);
}

std::string BlockWriter::use(ValueRange values) {
  SmallVector<StringRef> names;
  for (Value value : values) {
    names.push_back(valueNames.lookup(value));
    pending.insert_range(gates.lookup(value));
  }
  return llvm::join(names, ", ");
}

std::string BlockWriter::useBundle(ValueRange values) {
  if (values.size() == 1)
    return use(values);
  return add(module.claim("tuple"), spellTuple(values), "tuple", use(values))
      .str();
}

void BlockWriter::awaitDefinitions(ValueRange values) {
  for (Value value : values) {
    pending.insert_range(gates.lookup(value));
    StringRef name = opNames.lookup(value.getDefiningOp());
    if (!name.empty())
      pending.insert(name);
  }
}

void BlockWriter::define(StringRef bundle, ValueRange values) {
  if (values.size() == 1) {
    valueNames[values.front()] = bundle;
    return;
  }
  for (auto [index, value] : llvm::enumerate(values)) {
    if (llvm::all_of(value.getUses(), isControlUse))
      continue;
    std::string number = llvm::utostr(index);
    valueNames[value] =
        add(module.claim((bundle.drop_front() + "." + number).str()),
            spell(value.getType()), "get-tuple-element", bundle,
            ", index=" + number);
  }
}

/// The users of an `after` list its predecessors as their own.
void BlockWriter::writeAfter(AfterOp after) {
  // Along a chain the lists would grow without bound, so a copy ends a long
  // one.
  constexpr size_t kLongestList = 32;
  std::string operand = use(after.getOperand());
  awaitDefinitions(after.getPredecessors());
  StringRef value = valueNames.lookup(after.getOperand());
  StringRef op = opNames.lookup(after.getOperand().getDefiningOp());
  if (pending.size() > kLongestList)
    value = op =
        add(module.claim("copy"), spell(after.getType()), "copy", operand);
  valueNames[after] = value;
  opNames[after] = op;
  gates[after] = pending.takeVector();
}

std::string BlockWriter::useOperands(Operation *op) {
  return TypeSwitch<Operation *, std::string>(op)
      .Case([](ConstantOp constant) {
        std::string literal;
        llvm::raw_string_ostream os(literal);
        printLiteral(os, constant.getElements());
        return literal;
      })
      .Case<WhileOp, OptimizationBarrierOp>(
          [&](Operation *) { return useBundle(op->getOperands()); })
      .Case([&](ConditionalOp conditional) {
        SmallVector<std::string> each(op->getNumRegions(),
                                      useBundle(conditional.getInputs()));
        return use(conditional.getSelector()) + ", " + llvm::join(each, ", ");
      })
      .Case([&](CustomCallOp call) {
        awaitDefinitions(call.getPredecessors());
        return use(call.getInputs());
      })
      .Case([&](DoneOp done) {
        return opNames.lookup(done.getOperand(0).getDefiningOp()).str();
      })
      .Default([&](Operation *) { return use(op->getOperands()); });
}

void BlockWriter::printCallees(raw_ostream &os, Operation *op, StringRef name) {
  auto write = [&](unsigned region, StringRef role) {
    return module.writeRegion(
        op->getRegion(region), name.drop_front() + "." + role,
        isa<WhileOp, ConditionalOp>(op) ? Parameters::Bundled
                                        : Parameters::Separate);
  };
  auto printAll = [&](ArrayRef<StringRef> fields) {
    for (auto [region, field] : llvm::enumerate(fields))
      os << ", " << field << '=' << write(region, field);
  };
  TypeSwitch<Operation *>(op)
      .Case([&](func::CallOp call) {
        os << ", to_apply=" << module.writeCallee(call);
      })
      .Case([&](FusionOp) {
        os << (module.options.portable ? ", to_apply=" : ", calls=")
           << write(0, "fused");
      })
      .Case([&](WhileOp) { printAll({"condition", "body"}); })
      .Case([&](SelectAndScatterOp) { printAll({"select", "scatter"}); })
      .Case([&](ConditionalOp conditional) {
        if (getElementType(conditional.getSelector()).isInteger(1))
          return printAll({"true_computation", "false_computation"});
        os << ", branch_computations={";
        llvm::interleaveComma(llvm::seq(op->getNumRegions()), os,
                              [&](unsigned i) { os << write(i, "branch"); });
        os << '}';
      })
      .Default([&](Operation *) {
        if (op->getNumRegions() == 1)
          os << ", to_apply=" << write(0, "apply");
      });
}

/// But for an all-reduce's, the shape of a start has its operands too.
static std::string spellStartShape(Operation *start) {
  std::string results = spellBundle(start->getResultTypes());
  if (isa<AllReduceOp>(start))
    return results;
  TypeRange operands = start->getOperandTypes();
  bool wrapped = isa<ReduceScatterOp, AllToAllOp>(start);
  return "(" + (wrapped ? spellTuple(operands) : spellBundle(operands)) + ", " +
         results + ")";
}

static bool canWrite(Operation *op) {
  constexpr int64_t kMostConvolutionDimensions = 12;
  if (auto convolution = dyn_cast<ConvolutionOp>(op))
    return convolution.getType().getRank() <= kMostConvolutionDimensions;
  return isa<func::CallOp>(op) ||
         (isa_and_present<HloGpuDialect>(op->getDialect()) &&
          !isa<LaunchOp>(op));
}

/// Of the ops that one instruction became, the last gives its value and takes
/// its name. Returns whether `op` is one of the others.
static bool isPreparatory(Operation *op) {
  Operation *next = op->getNextNode();
  return next->getLoc() == op->getLoc() &&
         !isa<AfterOp, ReturnOp, func::ReturnOp>(next);
}

void BlockWriter::writeOp(Operation *op) {
  if (!canWrite(op))
    return module.error(op, "has no form in HLO");
  if (auto after = dyn_cast<AfterOp>(op))
    return writeAfter(after);

  bool isStart = bool(getDone(op));
  std::string opcode = getOpcode(op) + (isStart ? "-start" : "");
  if (isa<DoneOp>(op))
    opcode = getOpcode(op->getOperand(0).getDefiningOp()) + "-done";
  if (isa<OptimizationBarrierOp>(op))
    opcode = "opt-barrier";
  bool isFusedCall = isa<FusionOp>(op) && module.options.portable;

  StringRef name = opNames[op] =
      isPreparatory(op) ? module.claim(opcode) : claim(op->getLoc(), opcode);
  std::string fields;
  llvm::raw_string_ostream os(fields);
  if (!isFusedCall)
    printFields(os, op);
  printCallees(os, op, name);
  if (module.failed)
    return;
  add(name, isStart ? spellStartShape(op) : spellResults(op),
      isFusedCall ? "call" : opcode, useOperands(op), fields);
  if (!isStart)
    define(name, op->getResults());
}

//===----------------------------------------------------------------------===//
// The block
//===----------------------------------------------------------------------===//

void BlockWriter::writeParameters(Block &block, Parameters parameters) {
  if (parameters == Parameters::Bundled)
    return define(add(module.claim("state"),
                      spellBundle(block.getArgumentTypes()), "parameter", "0"),
                  block.getArguments());
  for (BlockArgument argument : block.getArguments())
    valueNames[argument] =
        add(claim(argument.getLoc(), "p"), spell(argument.getType()),
            "parameter", Twine(argument.getArgNumber()));
}

void BlockWriter::writeRoot(Operation *terminator) {
  std::string operands = use(terminator->getOperands());
  bool single = terminator->getNumOperands() == 1;
  if (single && pending.empty()) {
    root = valueNames.lookup(terminator->getOperand(0));
    return;
  }
  // A single array needs an instruction to carry its control predecessors.
  root = add(claim(terminator->getLoc(), "results"),
             spellBundle(terminator->getOperandTypes()),
             single ? "copy" : "tuple", operands);
}

std::string BlockWriter::write(Block &block, Parameters parameters) {
  writeParameters(block, parameters);
  for (Operation &op : block.without_terminator())
    if (!module.failed)
      writeOp(&op);
  if (!module.failed)
    writeRoot(block.getTerminator());

  std::string text;
  llvm::raw_string_ostream os(text);
  for (const auto &[name, line] : lines)
    os << (name == root ? "  ROOT " : "  ") << line << '\n';
  return text;
}

std::string hlo::spellInstructions(ModuleWriter &module, Block &block,
                                   Parameters parameters) {
  return BlockWriter(module, block.getParentOp()).write(block, parameters);
}
