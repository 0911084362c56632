//===- Fft.h - Fourier transforms through cuFFT -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HLOGPU_LIB_RUNTIME_CUDA_FFT_H
#define HLOGPU_LIB_RUNTIME_CUDA_FFT_H

#include "Context.h"
#include "HloGpu/Runtime/Device.h"

#include <map>

namespace mlir::hlogpu::runtime::cuda {

struct Fft final : Api {
  using Api::Api;
  using Size = long long;

  static Result<SharedLibrary> openLibrary(int driverVersion) {
    return openToolkitLibrary("cufft", getUsableVersions(11, driverVersion));
  }

  /// `cufftType`, and what double precision adds to it.
  static constexpr int complexToComplex = 0x29, realToComplex = 0x2a,
                       complexToReal = 0x2c, doublePrecision = 0x40;
  static constexpr int forward = -1, inverse = 1;

  Entry<int *> create{this, "cufftCreate"};
  Entry<int> destroy{this, "cufftDestroy"};
  Entry<int, int, Size *, Size *, Size, Size, Size *, Size, Size, int, Size,
        size_t *>
      makePlan{this, "cufftMakePlanMany64"};
  Entry<int, int> setAutoAllocation{this, "cufftSetAutoAllocation"};
  Entry<int, void *> setWorkArea{this, "cufftSetWorkArea"};
  Entry<int, Handle> setStream{this, "cufftSetStream"};
  Entry<int, void *, void *, int> execute{this, "cufftXtExec"};

private:
  std::string describe(int code) const override {
    return describeAs(code, {{2, "CUFFT_ALLOC_FAILED"},
                             {4, "CUFFT_INVALID_VALUE"},
                             {5, "CUFFT_INTERNAL_ERROR"},
                             {6, "CUFFT_EXEC_FAILED"},
                             {7, "CUFFT_SETUP_FAILED"},
                             {8, "CUFFT_INVALID_SIZE"},
                             {16, "CUFFT_NOT_SUPPORTED"},
                             {17, "CUFFT_MISSING_DEPENDENCY"}});
  }
};

/// Runs the Fourier transforms of one device.
class Ffts {
public:
  explicit Ffts(const Context &context) : context(context) {}
  Ffts(const Ffts &) = delete;
  ~Ffts();

  /// Loads the library, and plans the step. Planning allocates, so it cannot
  /// wait until the step is recorded.
  Status prepare(const FftCall &step);
  /// Returns the scratch space that a prepared step takes.
  Result<uint64_t> getWorkspaceBytes(const FftCall &step) const;
  Status run(const FftCall &step, const Bindings &bindings);

private:
  /// The library's type of transform, the batch and the lengths.
  using Key = std::tuple<int, int64_t, std::vector<int64_t>>;
  static Key getKey(const FftCall &step);

  struct Plan {
    int handle = 0;
    size_t workspaceBytes = 0;
  };
  Status makePlan(Plan &plan, const FftCall &step) const;

  const Context &context;
  std::unique_ptr<Fft> api;
  std::map<Key, Plan> plans;
};

} // namespace mlir::hlogpu::runtime::cuda

#endif // HLOGPU_LIB_RUNTIME_CUDA_FFT_H
