//===- Matmul.h - Matrix products through cuBLASLt --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_MATMUL_H
#define HLOGPU_LIB_RUNTIME_CUDA_MATMUL_H

#include "Context.h"
#include "HloGpu/Runtime/Device.h"
#include "Kernels.h"

#include <map>

namespace mlir::hlogpu::runtime::cuda {

struct BlasLt final : Api {
  using Api::Api;

  static Result<SharedLibrary> openLibrary(int driverVersion) {
    return openToolkitLibrary("cublasLt", getUsableVersions(12, driverVersion));
  }

  /// `cudaDataType`
  static constexpr int realF32 = 0, realF64 = 1, realF16 = 2, realS8 = 3,
                       complexF32 = 4, complexF64 = 5, realS32 = 10,
                       realBF16 = 14, realF8E4M3 = 28, realF8E5M2 = 29;
  /// `cublasComputeType_t`
  static constexpr int computeF32 = 68, computeF64 = 70, computeS32 = 72,
                       computeTf32 = 77;
  /// The attributes of a layout, of a product and of a preference.
  static constexpr int batchCount = 5, batchStride = 6;
  static constexpr int transposeA = 3, transposeB = 4, epilogue = 7,
                       biasPointer = 8, scalePointerA = 17;
  static constexpr int maxWorkspaceBytes = 1, reductionSchemes = 3,
                       alignmentA = 5, alignmentB = 6, alignmentC = 7,
                       alignmentD = 8;
  /// The bits of a `cublasLtEpilogue_t`.
  static constexpr uint32_t epilogueRelu = 2, epilogueBias = 4,
                            epilogueGelu = 32;
  static constexpr uint32_t reduceInComputeType = 2;
  static constexpr int notSupported = 15;

  struct Heuristic {
    uint64_t algorithm[8];
    size_t workspaceBytes;
    int state;
    float waves;
    int reserved[4];
  };
  using SetAttribute = Entry<Handle, int, const void *, size_t>;

  Entry<Handle *> create{this, "cublasLtCreate"};
  Entry<Handle> destroy{this, "cublasLtDestroy"};
  Entry<Handle *, int, uint64_t, uint64_t, int64_t> layoutCreate{
      this, "cublasLtMatrixLayoutCreate"};
  Entry<Handle> layoutDestroy{this, "cublasLtMatrixLayoutDestroy"};
  SetAttribute layoutSet{this, "cublasLtMatrixLayoutSetAttribute"};
  Entry<Handle *, int, int> productCreate{this, "cublasLtMatmulDescCreate"};
  Entry<Handle> productDestroy{this, "cublasLtMatmulDescDestroy"};
  SetAttribute productSet{this, "cublasLtMatmulDescSetAttribute"};
  Entry<Handle *> preferenceCreate{this, "cublasLtMatmulPreferenceCreate"};
  Entry<Handle> preferenceDestroy{this, "cublasLtMatmulPreferenceDestroy"};
  SetAttribute preferenceSet{this, "cublasLtMatmulPreferenceSetAttribute"};
  Entry<Handle, Handle, Handle, Handle, Handle, Handle, Handle, int,
        Heuristic *, int *>
      getHeuristic{this, "cublasLtMatmulAlgoGetHeuristic"};
  Entry<Handle, Handle, const void *, const void *, Handle, const void *,
        Handle, const void *, const void *, Handle, void *, Handle,
        const void *, void *, size_t, Handle>
      matmul{this, "cublasLtMatmul"};

private:
  std::string describe(int code) const override { return getStatusName(code); }

  const char *(*getStatusName)(int) =
      bind<const char *(int)>("cublasLtGetStatusName");
};

/// Runs the matrix products of one device.
class Matmuls {
public:
  explicit Matmuls(const Context &context) : context(context) {}

  /// Loads the library, and checks that it has the step's types.
  Status prepare(const MatmulCall &step);
  Status run(const MatmulCall &step, const Bindings &bindings);

private:
  /// The addresses of one call, under the library's names:
  /// `d = activation(scale * a * b + c + bias)`.
  struct Operands {
    DeviceAddress a, b, c, d, bias, scale;
  };
  /// The descriptors and the algorithm for one kind of call.
  struct Plan {
    Owned product, a, b, d;
    /// If there is none, `kernel` runs the call.
    std::optional<BlasLt::Heuristic> heuristic;
    DirectKernel kernel;
  };

  Status runBatch(const MatmulCall &step, const Operands &operands,
                  const Bindings &bindings);
  Status describeProduct(Plan &plan, const MatmulCall &step,
                         const Operands &operands) const;
  Status setPointers(const Plan &plan, const MatmulCall &step,
                     const Operands &operands) const;
  Status describeMatrix(Owned &layout, const Matrix &matrix, ElementType type,
                        int64_t batch, int64_t rows, int64_t columns) const;
  Status chooseAlgorithm(Plan &plan, const Operands &operands,
                         uint64_t workspaceBytes, uint32_t rank) const;
  Status fallBack(Plan &plan, const MatmulCall &step) const;

  const Context &context;
  std::unique_ptr<BlasLt> api;
  Owned handle;
  /// Keyed by everything that a plan depends on.
  std::map<std::vector<int64_t>, Plan> plans;
};

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_MATMUL_H
