//===- BlasLt.cpp - Stands in for cuBLASLt --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ColumnMajor.h"

#include <cmath>
#include <cstring>
#include <set>

using namespace mlir::hlogpu::stand_in;

namespace {

constexpr int notSupported = 15, internalError = 14;

/// A descriptor, whose attributes have fixed sizes.
struct Descriptor : Object {
  struct Attribute {
    size_t size;
    uint64_t value;
  };
  int64_t operator[](int attribute) const {
    return attributes.at(attribute).value;
  }
  std::map<int, Attribute> attributes;
};

enum { BatchCount = 5, BatchStride = 6 };
struct Layout : Descriptor {
  ColumnMajor at(const void *start, int64_t batch) const {
    ColumnMajor placed = matrix;
    placed.address = getAddress(start) +
                     batch * (*this)[BatchStride] * getWidth(matrix.type);
    return placed;
  }
  Range getRange(const void *start) const {
    Range last = at(start, (*this)[BatchCount] - 1).getRange();
    return {start, last.address + last.size - getAddress(start)};
  }
  ColumnMajor matrix;
};

enum { S8 = 3, F8E4M3 = 28, F8E5M2 = 29 };

enum { TransposeA = 3, TransposeB = 4, Epilogue = 7, Bias = 8, ScaleA = 17 };
enum { NoEpilogue = 1, WithRelu = 2, WithBias = 4, WithGelu = 32 };
struct Product : Descriptor {
  bool hasBias() const { return (*this)[Epilogue] & WithBias; }
  int64_t getActivation() const {
    return (*this)[Epilogue] == NoEpilogue ? 0 : (*this)[Epilogue] & ~WithBias;
  }

  Number activate(Number sum) const {
    double x = sum.real();
    if (getActivation() == WithRelu)
      return std::fmax(x, 0);
    if (getActivation() == WithGelu)
      return x / 2 * (1 + std::tanh(0.7978845608 * (x + 0.044715 * x * x * x)));
    return sum;
  }

  int computeType, scaleType;
};

enum { Workspace = 1, ReductionSchemes = 3, AlignmentA = 5 };
struct Preference : Descriptor {};

struct Library : Object {};

/// What an algorithm relies on. It takes all that the preference offers.
struct Algorithm {
  uint64_t alignments[4], workspaceBytes, rank;
};

constexpr int numAlgorithms = 4;

struct Heuristic {
  Algorithm algorithm;
  uint64_t unused[2];
  size_t workspaceBytes;
  int state, reserved[5];
};

template <typename T>
int setAttribute(const char *name, Handle handle, int attribute,
                 const void *value, size_t size) {
  return enter(name, internalError, [&] {
    Descriptor::Attribute &slot = get<T>(handle).attributes.at(attribute);
    require(size == slot.size, "the attribute has another size");
    slot.value = 0;
    std::memcpy(&slot.value, value, size);
  });
}

[[noreturn]] void refuseProduct() {
  require(Machine::get().settings.takesUnsupportedProducts,
          "the library has no such product");
  throw Refusal{notSupported};
}

/// The descriptors of
/// `d = activation(alpha * scale * op(a) * op(b) + beta * c + bias)`.
struct Problem {
  Problem(Handle library, Handle product, Handle a, Handle b, Handle c,
          Handle d)
      : product(get<Product>(product)), a(get<Layout>(a)), b(get<Layout>(b)),
        c(get<Layout>(c)), d(get<Layout>(d)) {
    get<Library>(library);
    checkShapes();
    checkTypes();
    checkEpilogue();
    if (getWidth(this->a.matrix.type) == 1)
      checkByteLayouts();
  }

  bool hasFloat8() const {
    return std::min(a.matrix.type, b.matrix.type) >= F8E4M3;
  }

  void checkShapes() {
    auto getShape = [](const Layout &layout, bool transposed) {
      const ColumnMajor &matrix = layout.matrix;
      return transposed ? std::pair(matrix.columns, matrix.rows)
                        : std::pair(matrix.rows, matrix.columns);
    };
    std::tie(m, k) = getShape(a, product[TransposeA]);
    n = d.matrix.columns;
    require(getShape(b, product[TransposeB]) == std::pair(k, n) &&
                getShape(c, false) == std::pair(m, n) && d.matrix.rows == m,
            "the shapes do not fit");
    for (const Layout *layout : {&a, &b, &c})
      require((*layout)[BatchCount] == d[BatchCount], "the batches differ");
    if (d[BatchCount] > 65535)
      refuseProduct();
  }

  void checkTypes() const {
    // The compute, scale, operand and result types.
    const std::set<std::tuple<int, int, int, int>> supported = {
        {68, 0, 2, 2},   {68, 0, 2, 0}, {68, 0, 14, 14}, {68, 0, 14, 0},
        {68, 0, 0, 0},   {77, 0, 0, 0}, {68, 4, 4, 4},   {77, 4, 4, 4},
        {70, 1, 1, 1},   {70, 5, 5, 5}, {72, 10, 3, 10}, {68, 0, 28, 2},
        {68, 0, 28, 14}, {68, 0, 28, 0}};
    int type = d.matrix.type;
    // Only one of two 8-bit floats may be E5M2.
    int operandType = std::min(a.matrix.type, b.matrix.type);
    if (!supported.contains(
            {product.computeType, product.scaleType, operandType, type}) ||
        (a.matrix.type != b.matrix.type && !hasFloat8()) ||
        c.matrix.type != type)
      refuseProduct();
    require(!product[ScaleA] || (hasFloat8() && product[ScaleA] % 16 == 0),
            "a scale needs 8-bit floats, and 16 bytes of alignment");
  }

  void checkEpilogue() const {
    int64_t activation = product.getActivation();
    require(product[Epilogue] != 0 &&
                (activation == 0 || activation == WithRelu ||
                 activation == WithGelu),
            "there is no such epilogue");
    int type = d.matrix.type;
    if (product[Epilogue] != NoEpilogue &&
        (a.matrix.type == S8 || type == ComplexF32 || type == ComplexF64))
      refuseProduct();
    require(!product.hasBias() || !hasFloat8() || type != RealF32,
            "the library would read this bias as bf16");
  }

  /// The least alignment of the addresses, strides and contiguous dimensions of
  /// a product of 8-bit types, in bytes.
  int64_t getByteAlignment() const { return hasFloat8() ? 16 : 4; }

  void checkByteLayouts() const {
    bool fits = product[TransposeA] && !product[TransposeB];
    for (const Layout *layout : {&a, &b, &c, &d}) {
      // For s8, the library counts elements.
      int64_t width = hasFloat8() ? getWidth(layout->matrix.type) : 1;
      for (int64_t count :
           {layout->matrix.rows, layout->matrix.stride, (*layout)[BatchStride]})
        fits &= count * width % getByteAlignment() == 0;
    }
    if (!fits)
      refuseProduct();
  }

  /// Returns what the call does beside the product, for the trace.
  std::string describeEpilogue(bool hasAddend) const {
    return std::string(product[ScaleA] ? " scale" : "") +
           (product.hasBias() ? " bias" : "") + (hasAddend ? " addend" : "") +
           (product.getActivation() == WithRelu ? " relu" : "") +
           (product.getActivation() == WithGelu ? " gelu" : "");
  }

  ColumnMajor getBias() const {
    return {static_cast<Address>(product[Bias]), d.matrix.type,
            product.hasBias() ? m : 0, 1, m};
  }

  void compute(Number alpha, ColumnMajor x, ColumnMajor y, Number beta,
               ColumnMajor addend, ColumnMajor result) const {
    for (int64_t i = 0; i < m; ++i) {
      for (int64_t j = 0; j < n; ++j) {
        Number sum = 0;
        for (int64_t l = 0; l < k; ++l)
          sum += x.get(i, l, product[TransposeA]) *
                 y.get(l, j, product[TransposeB]);
        result.set(
            i, j,
            product.activate(alpha * sum +
                             (beta == 0.0 ? 0 : beta * addend.get(i, j)) +
                             (product.hasBias() ? getBias().get(i, 0) : 0)));
      }
    }
  }

  Product product;
  Layout a, b, c, d;
  int64_t m, n, k;
};

} // namespace

extern "C" {

const char *cublasLtGetStatusName(int status) {
  return status == notSupported ? "CUBLAS_STATUS_NOT_SUPPORTED"
                                : "CUBLAS_STATUS_INTERNAL_ERROR";
}

int cublasLtCreate(Handle *handle) {
  return enter(__func__, internalError, [&] { create<Library>(handle); });
}

int cublasLtDestroy(Handle handle) {
  return destroy<Library>(__func__, internalError, handle);
}

int cublasLtMatrixLayoutCreate(Handle *handle, int type, int64_t rows,
                               int64_t columns, int64_t stride) {
  return enter(__func__, internalError, [&] {
    require(stride >= rows && stride >= 1,
            "the leading dimension is too small");
    Layout &layout = create<Layout>(handle, /*needsContext=*/false);
    layout.matrix = {0, type, rows, columns, stride};
    layout.attributes = {{BatchCount, {4, 1}}, {BatchStride, {8, 0}}};
  });
}

int cublasLtMatrixLayoutDestroy(Handle handle) {
  return destroy<Layout>(__func__, internalError, handle);
}

int cublasLtMatrixLayoutSetAttribute(Handle handle, int attribute,
                                     const void *value, size_t size) {
  return setAttribute<Layout>(__func__, handle, attribute, value, size);
}

int cublasLtMatmulDescCreate(Handle *handle, int computeType, int scaleType) {
  return enter(__func__, internalError, [&] {
    note(computeType == 77 ? "tf32" : "exact");
    Product &product = create<Product>(handle, /*needsContext=*/false);
    product.computeType = computeType;
    product.scaleType = scaleType;
    product.attributes = {{TransposeA, {4, 0}},
                          {TransposeB, {4, 0}},
                          {Epilogue, {4, 1}},
                          {Bias, {8, 0}},
                          {ScaleA, {8, 0}}};
  });
}

int cublasLtMatmulDescDestroy(Handle handle) {
  return destroy<Product>(__func__, internalError, handle);
}

int cublasLtMatmulDescSetAttribute(Handle handle, int attribute,
                                   const void *value, size_t size) {
  return setAttribute<Product>(__func__, handle, attribute, value, size);
}

int cublasLtMatmulPreferenceCreate(Handle *handle) {
  return enter(__func__, internalError, [&] {
    Preference &preference = create<Preference>(handle, /*needsContext=*/false);
    preference.attributes = {{Workspace, {8, 0}}, {ReductionSchemes, {4, 7}}};
    for (int i = 0; i < 4; ++i)
      preference.attributes[AlignmentA + i] = {4, 256};
  });
}

int cublasLtMatmulPreferenceDestroy(Handle handle) {
  return destroy<Preference>(__func__, internalError, handle);
}

int cublasLtMatmulPreferenceSetAttribute(Handle handle, int attribute,
                                         const void *value, size_t size) {
  return setAttribute<Preference>(__func__, handle, attribute, value, size);
}

int cublasLtMatmulAlgoGetHeuristic(Handle library, Handle product, Handle a,
                                   Handle b, Handle c, Handle d,
                                   Handle preference, int numWanted,
                                   Heuristic *results, int *numFound) {
  return enter(__func__, internalError, [&] {
    Problem problem(library, product, a, b, c, d);
    require(numWanted >= 1, "no algorithm is asked for");
    const Preference &limits = get<Preference>(preference);
    *numFound = Machine::get().settings.hasNoPlans
                    ? 0
                    : std::min(numWanted, numAlgorithms);
    for (int rank = 0; rank < *numFound; ++rank) {
      Heuristic &result = results[rank] = {};
      for (int i = 0; i < 4; ++i)
        result.algorithm.alignments[i] = limits[AlignmentA + i];
      result.algorithm.workspaceBytes = result.workspaceBytes =
          limits[Workspace];
      result.algorithm.rank = rank;
    }
  });
}

int cublasLtMatmul(Handle library, Handle product, const void *alpha,
                   const void *a, Handle aLayout, const void *b, Handle bLayout,
                   const void *beta, const void *c, Handle cLayout, void *d,
                   Handle dLayout, const Algorithm *algorithm, void *workspace,
                   size_t workspaceBytes, Handle stream) {
  return enter(__func__, internalError, [&] {
    Problem p(library, product, aLayout, bLayout, cLayout, dLayout);
    const void *operands[] = {a, b, c, d};
    for (int i = 0; i < 4; ++i)
      require(getAddress(operands[i]) % algorithm->alignments[i] == 0,
              "a matrix is less aligned than the algorithm assumes");
    for (const void *operand : operands)
      if (getWidth(p.a.matrix.type) == 1 &&
          getAddress(operand) % p.getByteAlignment() != 0)
        throw Refusal{notSupported};
    require(getAddress(workspace) % 256 == 0 &&
                workspaceBytes >= algorithm->workspaceBytes,
            "the workspace is misaligned or too small");
    requireApart({p.d.getRange(d), Range(workspace, workspaceBytes)},
                 {p.a.getRange(a), p.b.getRange(b), p.getBias().getRange(),
                  c == d ? Range(nullptr, 0) : p.c.getRange(c)});
    auto readScale = [&](const void *scale) {
      return ColumnMajor{getAddress(scale), p.product.scaleType}.get(0, 0);
    };
    Number x = readScale(alpha), y = readScale(beta);
    std::string factors = std::to_string(p.b.matrix.type);
    if (p.a.matrix.type != p.b.matrix.type)
      factors += "," + std::to_string(p.a.matrix.type);
    note("types " + factors + " " + std::to_string(p.d.matrix.type) + " " +
         std::to_string(p.product.computeType) + ", " +
         "nt"[p.product[TransposeB]] + "nt"[p.product[TransposeA]] +
         p.describeEpilogue(y != 0.0) + ", batch " +
         std::to_string(p.d[BatchCount]));
    if (algorithm->rank)
      note("algorithm " + std::to_string(algorithm->rank));
    const Settings &settings = Machine::get().settings;
    if (settings.allocatesInProducts)
      get<Stream>(stream).enqueue({}, [] {}, NodeType::Allocation);
    get<Stream>(stream).enqueue(
        {p.a.getRange(a), p.b.getRange(b), p.c.getRange(c), p.d.getRange(d),
         p.getBias().getRange(),
         Range(Address(p.product[ScaleA]), p.product[ScaleA] ? 4 : 0),
         Range(workspace, workspaceBytes)},
        [=] {
          int64_t batch = p.d[BatchCount];
          if (!isComputable(p.a.matrix.type) ||
              batch * p.m * p.n * p.k > 1 << 20)
            return;
          for (int64_t i = 0; i < batch; ++i)
            p.compute(x, p.a.at(a, i), p.b.at(b, i), y, p.c.at(c, i),
                      p.d.at(d, i));
        });
    if (isCurrentCall(settings.wrongCall))
      get<Stream>(stream).enqueue({}, [=] { std::memset(d, 0x77, 4); });
  });
}

} // extern "C"
