//===- SolverOps.td - Factorisations and solvers -----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_DIALECT_SOLVEROPS_TD
#define HLOGPU_DIALECT_SOLVEROPS_TD

include "HloGpu/Dialect/HloGpuAttrs.td"
include "HloGpu/Dialect/HloGpuInterfaces.td"

class HloGpu_SolverOp<string mnemonic, list<Trait> traits = []>
    : HloGpu_Op<mnemonic, !listconcat(
          [HloGpu_Pure, HloGpu_SolverOpInterface, InferTypeOpAdaptor], traits)>;

def HloGpu_TriangularSolveOp : HloGpu_SolverOp<"triangular_solve",
    [HloGpu_LibraryCall]> {
  let summary = "Solves triangular systems of equations";
  let description = [{
    Returns the `x` with `form(a) * x = b` if `left`, or else `x * form(a) = b`.
    Only the lower or the upper triangle of `a` is read, and its diagonal only
    without `unit_diagonal`. Leading dimensions are a batch.

    ```mlir
    %x = hlogpu.triangular_solve plain %a, %b left lower
        : tensor<4x4xf32>, tensor<4x2xf32>
    ```
  }];
  let arguments = (ins HloGpu_MatrixForm:$form, HloGpu_InexactTensor:$a,
                       HloGpu_InexactTensor:$b, UnitAttr:$left, UnitAttr:$lower,
                       UnitAttr:$unit_diagonal);
  let results = (outs HloGpu_InexactTensor:$result);
  let assemblyFormat = [{
    $form $a `,` $b (`left` $left^)? (`lower` $lower^)?
    (`unit_diagonal` $unit_diagonal^)? attr-dict `:` type($a) `,` type($b)
  }];
}

def HloGpu_CholeskyOp : HloGpu_SolverOp<"cholesky"> {
  let summary = "The Cholesky factors of positive definite matrices";
  let description = [{
    Reads and returns the lower or the upper triangle; the other is zero. A
    matrix that is not positive definite gives NaN throughout. Leading
    dimensions are a batch.

    ```mlir
    %l = hlogpu.cholesky %a lower : tensor<4x4xf32>
    ```
  }];
  let arguments = (ins HloGpu_InexactTensor:$operand, UnitAttr:$lower);
  let results = (outs HloGpu_InexactTensor:$result);
  let assemblyFormat = "$operand (`lower` $lower^)? attr-dict `:` type($operand)";
}

def HloGpu_LuOp : HloGpu_SolverOp<"lu"> {
  let summary = "LU factorisation with partial pivoting";
  let description = [{
    Factors each m by n matrix, with its rows reordered, into a unit lower
    triangle and an upper one. `factors` holds both. Leading dimensions are a
    batch.

    Step i swaps rows i and `pivots[i]`. That is the first row from i on whose
    element in column i has the greatest `|real| + |imag|`. Row i of the product
    is row `permutation[i]` of the operand. Both are i32, and count from 0.

    A singular matrix gives a 0 on the diagonal, by which nothing is divided.
    Which rows a matrix with NaN or infinity swaps is unspecified.

    ```mlir
    %factors, %pivots, %permutation = hlogpu.lu %a : tensor<2x4x3xf32>
    ```
  }];
  let arguments = (ins HloGpu_InexactTensor:$operand);
  let results = (outs HloGpu_InexactTensor:$factors, HloGpu_IntTensor:$pivots,
                      HloGpu_IntTensor:$permutation);
  let assemblyFormat = "$operand attr-dict `:` type($operand)";
}

def HloGpu_PivotsToPermutationOp : HloGpu_SolverOp<"pivots_to_permutation"> {
  let summary = "The permutation that a sequence of swaps makes";
  let description = [{
    Starts from 0 to `size - 1`, and swaps element i with element `pivots[i]`,
    for each i in turn. A pivot that is out of range swaps nothing. Leading
    dimensions are a batch.

    ```mlir
    %permutation = hlogpu.pivots_to_permutation %pivots size 4 : tensor<2x3xi32>
    ```
  }];
  let arguments = (ins HloGpu_IntTensor:$pivots, HloGpu_I64:$size);
  let results = (outs HloGpu_IntTensor:$result);
  let assemblyFormat = "$pivots `size` $size attr-dict `:` type($pivots)";
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<int64_t> getBatchShape() {
      return getPivots().getType().getShape().drop_back();
    }
  }];
}

def HloGpu_QrOp : HloGpu_SolverOp<"qr"> {
  let summary = "QR factorisation by Householder reflections";
  let description = [{
    Gives what LAPACK's `geqrf` does. `factors` has R in its upper triangle.
    Column i holds below the diagonal the vector v of the reflection
    `I - taus[i] * v * adjoint(v)`, whose element i is 1. Leading dimensions are
    a batch.

    With `pivoting`, each step first swaps in the first of the columns whose
    remaining rows have the greatest norm, as `geqp3` does. Column j of Q times
    R is then column `order[j]` of the operand, counting from 0.

    ```mlir
    %factors, %taus = hlogpu.qr %a : tensor<6x4xf32>
    %pivoted:3 = hlogpu.qr %a pivoting : tensor<6x4xf32>
    ```
  }];
  let arguments = (ins HloGpu_InexactTensor:$operand, UnitAttr:$pivoting);
  let results = (outs HloGpu_InexactTensor:$factors, HloGpu_InexactTensor:$taus,
                      Optional<HloGpu_IntTensor>:$order);
  let assemblyFormat =
      "$operand (`pivoting` $pivoting^)? attr-dict `:` type($operand)";
}

def HloGpu_HouseholderProductOp : HloGpu_SolverOp<"householder_product"> {
  let summary = "The product of Householder reflections";
  let description = [{
    Returns the first n columns of the product of the k reflections that `qr`
    stored in the m by n `factors` and in `taus`, where `m >= n >= k`. Leading
    dimensions are a batch.

    ```mlir
    %q = hlogpu.householder_product %factors, %taus
        : tensor<6x4xf32>, tensor<4xf32>
    ```
  }];
  let arguments = (ins HloGpu_InexactTensor:$factors,
                       HloGpu_InexactTensor:$taus);
  let results = (outs HloGpu_InexactTensor:$result);
  let assemblyFormat =
      "$factors `,` $taus attr-dict `:` type($factors) `,` type($taus)";
}

def HloGpu_EighOp : HloGpu_SolverOp<"eigh"> {
  let summary = "The eigenvectors and eigenvalues of Hermitian matrices";
  let description = [{
    Reads the lower or the upper triangle, and takes the diagonal to be real.
    The values are real and ascend. The vectors are orthonormal columns, whose
    first elements are real and not negative. Leading dimensions are a batch.

    A matrix in which NaN or infinity is read gives NaN throughout, and so does
    one for which the iteration does not converge.

    ```mlir
    %vectors, %values = hlogpu.eigh %a lower : tensor<4x4xf32>
    ```
  }];
  let arguments = (ins HloGpu_InexactTensor:$operand, UnitAttr:$lower);
  let results = (outs HloGpu_InexactTensor:$vectors, HloGpu_FloatTensor:$values);
  let assemblyFormat = "$operand (`lower` $lower^)? attr-dict `:` type($operand)";
}

def HloGpu_SvdOp : HloGpu_SolverOp<"svd"> {
  let summary = "Singular value decomposition";
  let description = [{
    Returns the k singular values of each m by n matrix, largest first, where k
    is the lesser of m and n. Leading dimensions are a batch.

    | `vectors` | `u` | `vh` |
    |---|---|---|
    | `none` | Absent | Absent |
    | `thin` | m by k | k by n |
    | `full` | m by m | n by n |

    The matrix is `u * diag(values) * vh`, where the columns of `u` and the rows
    of `vh` are orthonormal. The first k rows of `vh` start with a real number
    that is not negative.

    A matrix with NaN or infinity gives NaN throughout, and so does one for
    which the iteration does not converge.

    ```mlir
    %values, %u, %vh = hlogpu.svd thin %a : tensor<6x4xf32>
    ```
  }];
  let arguments = (ins HloGpu_VectorSet:$vectors, HloGpu_InexactTensor:$operand);
  let results = (outs HloGpu_FloatTensor:$values,
                      Variadic<HloGpu_InexactTensor>:$bases);
  let assemblyFormat = "$vectors $operand attr-dict `:` type($operand)";
}

def HloGpu_TridiagonalSolveOp : HloGpu_SolverOp<"tridiagonal_solve"> {
  let summary = "Solves tridiagonal systems of equations";
  let description = [{
    Row i of the matrix has `lower[i]`, `diagonal[i]` and `upper[i]`, and the
    two of those that lie outside it are ignored. Returns the `x` for which the
    matrix times `x` is `b`. Leading dimensions are a batch.

    It eliminates with row exchanges, as LAPACK's `gtsv` does. A pivot of 0 gives
    NaN throughout. With `perturb`, a pivot's magnitude is instead raised to at
    least the type's epsilon times the greatest in the matrix, or times 1 if
    that is 0. A narrower type than f32 has the epsilon of f32.

    ```mlir
    %x = hlogpu.tridiagonal_solve %lower, %diagonal, %upper, %b
        : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8x2xf32>
    ```
  }];
  let arguments = (ins HloGpu_InexactTensor:$lower,
                       HloGpu_InexactTensor:$diagonal,
                       HloGpu_InexactTensor:$upper, HloGpu_InexactTensor:$b,
                       UnitAttr:$perturb);
  let results = (outs HloGpu_InexactTensor:$result);
  let assemblyFormat =
      "operands (`perturb` $perturb^)? attr-dict `:` type(operands)";
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<int64_t> getBatchShape() {
      return getDiagonal().getType().getShape().drop_back();
    }
  }];
}

def HloGpu_PotrfOp : HloGpu_Op<"potrf",
    [HloGpu_Pure, HloGpu_LibraryCall, InferTypeOpAdaptor]> {
  let summary = "A call of cuSOLVER's Cholesky factorisation";
  let description = [{
    Like `cholesky`, but the other triangle is unspecified, and so is all of a
    matrix whose `info` is not 0. `info` has an i32 for each matrix.

    ```mlir
    %l, %info = hlogpu.potrf %a lower : tensor<2x4x4xf32>
    ```
  }];
  let arguments = (ins HloGpu_InexactTensor:$operand, UnitAttr:$lower);
  let results = (outs HloGpu_InexactTensor:$factors, HloGpu_IntTensor:$info);
  let assemblyFormat = "$operand (`lower` $lower^)? attr-dict `:` type($operand)";
}

def HloGpu_LapackOp : HloGpu_Op<"lapack",
    [HloGpu_Pure, HloGpu_LibraryCall, InferTypeOpAdaptor]> {
  let summary = "A call of any other factorisation in cuSOLVER or cuBLAS";
  let description = [{
    The library is column-major, so each matrix is given and returned as its
    transpose: an m by n one has the shape `[..., n, m]`. Elements have 32 or 64
    bits, or are complex.

    | Routine | Takes | Returns | Is like |
    |---|---|---|---|
    | `getrf` | A matrix | Its factors, and pivots that count from 1 | `lu` |
    | `geqrf` | A matrix | Its factors and taus | `qr` |
    | `orgqr` | Factors and taus | Their product | `householder_product` |
    | `syevd` | A matrix's lower triangle | Its vectors, which are unspecified unless `full`, and its values | `eigh` |
    | `gesvd` | A matrix with `m >= n` | Its values, then any `u` and `vh` | `svd` |
    | `gesvdj` | A matrix with `m >= n` | Its values, `u` and the adjoint of `vh`, by Jacobi's method | `svd` |

    Only the last three have `vectors`, and the phases of those are unspecified.
    They need finite elements. Their last result is `info`, an i32 for each
    matrix, whose other results are unspecified unless it is 0.

    ```mlir
    %factors, %pivots = hlogpu.lapack getrf (%a) : tensor<4x4xf32>
    %values, %u, %vh, %info = hlogpu.lapack gesvd (%a) vectors thin
        : tensor<4x4xf32>
    ```
  }];
  let arguments = (ins HloGpu_LapackRoutine:$routine,
                       Variadic<HloGpu_InexactTensor>:$inputs,
                       DefaultValuedAttr<HloGpu_VectorSet,
                                         "VectorSet::None">:$vectors);
  let results = (outs Variadic<HloGpu_Tensor>:$results);
  let assemblyFormat = [{
    $routine ` ` `(` $inputs `)` (`vectors` $vectors^)? attr-dict
    `:` type($inputs)
  }];
  let extraClassDeclaration = [{
    /// These return m and n, the sizes of the matrices that the library sees.
    int64_t getRows() { return getShape(getOperand(0)).back(); }
    int64_t getColumns() { return getShape(getOperand(0)).end()[-2]; }

    /// Returns whether the routine iterates, and so has `info`.
    bool iterates() { return getRoutine() >= LapackRoutine::Syevd; }
  }];
}

#endif // HLOGPU_DIALECT_SOLVEROPS_TD
