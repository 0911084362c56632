//===- Solver.cpp - Kernels for batches of small matrices -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Families.h"
#include "../ThreadMapping.h"
#include "Algorithms.h"
#include "HloGpu/Dialect/Program.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::hlogpu;
using namespace mlir::hlogpu::solver;

namespace {

/// For each solver in turn, a team computes the operands into its arrays and
/// runs the algorithm there. The ops that follow read the results from those
/// arrays.
class SolverEmitter {
public:
  SolverEmitter(const Member &member, const SolverPlan &plan)
      : plan(plan), tiling(member.tiling),
        emitter(member, plan.getBlocks(tiling), /*generic=*/false),
        builder(emitter.builder),
        problem(emitClamped(emitter,
                            emitter.block * getTeamsPerBlock(tiling) +
                                emitter.thread.floorDiv(tiling.getWidth()),
                            plan.batch, isValid)),
        team(emitter, emitMemory()) {}

  Part emit() &&;

private:
  using Arrays = ArrayRef<Matrix>;

  Value emitMemory();
  /// Fills `matrix` with the problem's part of `tensor`.
  void load(Value tensor, Matrix matrix);
  /// Says that `matrix` has the problem's part of `tensor`.
  void publish(Value tensor, Matrix matrix);
  void emitResults();

  /// These take the arrays of `getWorkArrays`.
  void emit(CholeskyOp op, Arrays arrays);
  void emit(TriangularSolveOp op, Arrays arrays);
  void emit(LuOp op, Arrays arrays);
  void emit(PivotsToPermutationOp op, Arrays arrays);
  void emit(TridiagonalSolveOp op, Arrays arrays);
  void emit(QrOp op, Arrays arrays);
  void emit(HouseholderProductOp op, Arrays arrays);
  void emit(EighOp op, Arrays arrays);
  void emit(SvdOp op, Arrays arrays);

  const SolverPlan &plan;
  TilingAttr tiling;
  PartEmitter emitter;
  CodeBuilder &builder;
  /// A team past the end of the batch repeats its last problem, and stores
  /// nothing.
  Value isValid;
  AffineExpr problem;
  Team team;
};

} // namespace

Value SolverEmitter::emitMemory() {
  if (tiling.getWidth() == 1)
    return nullptr;
  int64_t bytes = plan.getBytesPerProblem(tiling.getWidth());
  if (plan.hasScratch)
    return emitter.memory.emitAddress(emitter.member.resultBuffers.back(),
                                      builder.getI8Type(),
                                      emitter.space.simplify(problem * bytes));
  emitter.part.sharedBytes = plan.getSharedBytes(tiling);
  return builder.emitOffset(
      emitter.part.code->getArgument(Part::kSharedMemory), builder.getI8Type(),
      emitter.indices.emit(emitter.thread.floorDiv(tiling.getWidth()) * bytes));
}

void SolverEmitter::load(Value tensor, Matrix matrix) {
  Type type = getElementType(tensor);
  team.fill(matrix, [&](AffineExpr i, AffineExpr j) -> Number {
    AffineExpr position = emitter.space.simplify(
        (problem * matrix.rows + i) * matrix.columns + j);
    Value element = emitter.elements.emit(tensor, position).front();
    if (!isa<ComplexType>(type))
      return team.wrap(
          emitter.scalars.emitConvert(element, type, getSumType(type)));
    return {team.wrap(complex::ReOp::create(builder, element)),
            team.wrap(complex::ImOp::create(builder, element))};
  });
}

void SolverEmitter::publish(Value tensor, Matrix matrix) {
  emitter.elements.setSource(tensor, [=, this](AffineExpr position) -> Value {
    Type type = getElementType(tensor);
    Number element = matrix(position.floorDiv(matrix.columns) % matrix.rows,
                            position % matrix.columns);
    if (!element.im)
      return emitter.scalars.emitConvert(element.re.getValue(),
                                         getSumType(type), type);
    return complex::CreateOp::create(builder, type, element.re.getValue(),
                                     element.im->getValue());
  });
}

void SolverEmitter::emit(CholeskyOp op, Arrays arrays) {
  load(op.getOperand(), arrays[0]);
  emitCholesky(team, op.getLower() ? arrays[0] : arrays[0].getTranspose());
  publish(op, arrays[0]);
}

void SolverEmitter::emit(TriangularSolveOp op, Arrays arrays) {
  Matrix x = arrays[0], a = arrays[1];
  load(op.getA(), a);
  load(op.getB(), x);
  publish(op, x);
  // Views turn every system into one with a lower triangle on the left.
  bool isTransposed = (op.getForm() != MatrixForm::Plain) == op.getLeft();
  if (isTransposed)
    a = a.getTranspose();
  if (op.getForm() == MatrixForm::Adjoint)
    a = a.getConjugate();
  if (!op.getLeft())
    x = x.getTranspose();
  if (op.getLower() == isTransposed)
    a = a.getReversal(), x = x.getReversal();
  emitSubstitution(team, a, x, op.getUnitDiagonal());
}

void SolverEmitter::emit(LuOp op, Arrays arrays) {
  load(op.getOperand(), arrays[0]);
  emitLu(team, arrays[0], arrays[1], arrays[2]);
  for (auto [result, array] : llvm::zip(op->getResults(), arrays))
    publish(result, array);
}

void SolverEmitter::emit(PivotsToPermutationOp op, Arrays arrays) {
  load(op.getPivots(), arrays[1]);
  emitPermutation(team, arrays[1], arrays[0]);
  publish(op, arrays[0]);
}

void SolverEmitter::emit(TridiagonalSolveOp op, Arrays arrays) {
  Tridiagonal a = {arrays[1], arrays[2], arrays[3], arrays[4], arrays[5]};
  load(op.getLower(), a.lower);
  load(op.getDiagonal(), a.diagonal);
  load(op.getUpper(), a.upper);
  load(op.getB(), arrays[0]);
  emitTridiagonalSolve(team, a, arrays[0], op.getPerturb());
  publish(op, arrays[0]);
}

void SolverEmitter::emit(QrOp op, Arrays arrays) {
  load(op.getOperand(), arrays[0]);
  std::optional<ColumnPivots> pivots;
  if (op.getPivoting())
    pivots = {arrays[2], arrays[3]};
  emitQr(team, arrays[0], arrays[1], pivots);
  for (auto [result, array] : llvm::zip(op->getResults(), arrays))
    publish(result, array);
}

void SolverEmitter::emit(HouseholderProductOp op, Arrays arrays) {
  load(op.getFactors(), arrays[0]);
  load(op.getTaus(), arrays[1]);
  emitHouseholderProduct(team, arrays[0], arrays[1]);
  publish(op, arrays[0]);
}

void SolverEmitter::emit(EighOp op, Arrays arrays) {
  load(op.getOperand(), arrays[0]);
  emitEigh(
      team, arrays[0], op.getLower(), arrays[1],
      {{arrays[2], arrays[3], arrays[4]}, arrays[5], arrays[6], arrays[7]});
  publish(op.getVectors(), arrays[0]);
  publish(op.getValues(), arrays[1]);
}

void SolverEmitter::emit(SvdOp op, Arrays arrays) {
  // A wide matrix is decomposed as its adjoint, whose bases are the other's.
  ArrayRef<int64_t> sizes = getShape(op.getOperand()).take_back(2);
  bool isWide = sizes[0] < sizes[1];
  Arrays work = arrays.drop_front(op.getNumResults());
  load(op.getOperand(), isWide ? work[0].getAdjoint() : work[0]);
  std::optional<SingularVectors> vectors;
  if (!op.getBases().empty()) {
    vectors = {arrays[1], arrays[2], isWide, work[4], work[5], work[6]};
    publish(op.getBases()[0], isWide ? vectors->v : vectors->u);
    publish(op.getBases()[1], (isWide ? vectors->u : vectors->v).getAdjoint());
  }
  emitSvd(team, work[0], arrays[0], {work[1], work[2], work[3]}, vectors);
  publish(op.getValues(), arrays[0]);
}

void SolverEmitter::emitResults() {
  for (unsigned number : llvm::seq(plan.results.size())) {
    int64_t size = getNumElements(plan.results[number]) / plan.batch;
    // One thread stores all its elements together, so that they join to
    // vectors.
    int64_t lanes = tiling.getWidth() == 1 ? size : 1;
    team.forEach({0, size / lanes}, [&](AffineExpr first) {
      emitter.emitResults(number,
                          emitter.getLanes(problem * size + first, lanes));
    });
  }
}

Part SolverEmitter::emit() && {
  for (Operation *op : plan.solvers) {
    builder.setLoc(op->getLoc());
    auto arrays =
        llvm::map_to_vector(getWorkArrays(op), [&](const WorkArray &array) {
          return team.allocate(array);
        });
    llvm::TypeSwitch<Operation *>(op)
        .Case<CholeskyOp, EighOp, HouseholderProductOp, LuOp,
              PivotsToPermutationOp, QrOp, SvdOp, TriangularSolveOp,
              TridiagonalSolveOp>([&](auto typed) { emit(typed, arrays); });
    if (arrays.size() > op->getNumResults())
      team.release(arrays[op->getNumResults()]);
  }
  builder.emitIf(isValid, [&] { emitResults(); });
  return std::move(emitter).finish();
}

Part hlogpu::emitSolverPart(const Member &member) {
  SolverPlan plan = SolverPlan::get(member.fusion);
  return SolverEmitter(member, plan).emit();
}
