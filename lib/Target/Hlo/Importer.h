//===- Importer.h - From the syntax tree to the dialect ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_TARGET_HLO_IMPORTER_H
#define HLOGPU_LIB_TARGET_HLO_IMPORTER_H

#include "Fields.h"
#include "HloGpu/Dialect/DeviceCounts.h"
#include "HloGpu/Dialect/HloGpuOps.h"
#include "Metadata.h"
#include "Sharding.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::hlogpu::hlo {

/// The value of an instruction. Tuples exist only here: they make no op.
struct Node {
  bool isTuple() const { return !array && !pending; }

  Value array;
  SmallVector<Node *, 0> elements;
  /// For the start of an asynchronous op, what its done gives, and whether that
  /// has come.
  Node *pending = nullptr;
  bool finished = false;
  /// For an op that gives no array, a token that its control successors use.
  Node *marker = nullptr;
  /// If not empty, the value spans devices in the way that this text says, and
  /// `array` is one device's shard of it.
  StringRef sharding;
  /// Whether a `shard_map` has taken all of `array` on each device.
  bool usedWhole = false;
  /// Whether `array` is empty, and stands for a library's scratch space.
  bool scratch = false;
  /// The number of nodes in the tree, and its height.
  int64_t size = 1;
  int height = 0;
};

/// Appends the nodes of `tree` that are not tuples, depth first.
void getLeaves(Node *tree, SmallVectorImpl<Node *> &leaves);

/// Returns whether `tree` has `shape`. A start, a shard or scratch space has
/// any shape, as the text describes more than such a node holds.
bool hasShape(Node *tree, const Shape &shape);
std::string spellShape(Node *tree);

/// Finds the places of a tree's arrays among its leaves.
class LeafNumbering {
public:
  explicit LeafNumbering(Node *tree) : root(tree) { count(tree); }

  /// Returns the place of the array at `index`, if there is one.
  std::optional<int64_t> lookup(ArrayRef<int64_t> index) const;
  /// The same, where the tree is a tuple of all inputs.
  std::optional<int64_t> lookup(const InputPart &part) const;

private:
  int64_t count(Node *tree);

  Node *root;
  /// For each tuple, the number of leaves before each element.
  DenseMap<Node *, SmallVector<int64_t>> offsets;
};

/// Builds a module. A method that returns a node returns null after an error.
class Importer {
public:
  Importer(Source &source, const Module &syntax, DeviceCounts counts);

  OwningOpRef<ModuleOp> importModule();

  Source &getSource() const { return source; }
  ModuleOp getModule() const { return *module; }
  const Partitioning &getPartitioning() const { return partitioning; }

  /// These give null for a part that is null, as it is after an error.
  Node *makeArray(Value array);
  Node *makeTuple(ArrayRef<Node *> elements);

  Node *makeNode(Node node) { return &nodes.emplace_back(std::move(node)); }
  /// Returns a tree of `shape`, whose arrays `next` supplies in order.
  Node *makeTree(const Shape &shape, function_ref<Value()> next);
  /// Returns a copy of `tree` in which `replace` has given each array.
  Node *mapArrays(Node *tree, function_ref<Value(Value)> replace);

  /// Appends the arrays of `tree`, depth first. An asynchronous start or a
  /// shard among them is an error of the instruction `user`.
  void flatten(Node *tree, const Instruction &user,
               SmallVectorImpl<Value> &arrays);

  /// Imports the instructions of `computation` at the builder's position, and
  /// returns its root.
  Node *importInline(const Computation &computation,
                     ArrayRef<Node *> parameters, OpBuilder &builder);

  /// Gives `region` a block that takes the computation's flattened parameters
  /// and returns its flattened root, which this returns too.
  Node *importRegion(const Computation &computation, Region &region);

  /// Adds to `block` an argument for each array of each parameter.
  SmallVector<Node *> addArguments(const Computation &computation,
                                   Block &block);

  struct Function {
    func::FuncOp op;
    Node *root = nullptr;
  };
  /// Returns the private function for `computation`, importing it only once.
  Function getFunction(const Computation &computation);

  Location locate(const Instruction &instruction) const;
  /// Reports an error that names the instruction's opcode. Returns null.
  std::nullptr_t error(const Instruction &instruction, const Twine &message);

private:
  func::FuncOp declareFunction(const Computation &computation, StringRef name);
  void importEntry(FieldReader &header);
  void importDonation(FieldReader &header, func::FuncOp entry, Node *parameters,
                      Node *root);

  Source &source;
  const Module &syntax;
  DeviceCounts counts;
  Partitioning partitioning;
  MetadataReader metadata;
  OwningOpRef<ModuleOp> module;
  SymbolTable symbols;
  DenseMap<const Computation *, Function> functions;
  std::deque<Node> nodes;
  /// How many more instructions may be imported, counting each copy.
  int64_t budget;
};

} // namespace mlir::hlogpu::hlo

#endif // HLOGPU_LIB_TARGET_HLO_IMPORTER_H
