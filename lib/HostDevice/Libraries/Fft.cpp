//===- Fft.cpp - Fourier transforms of any length -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Elements.h"
#include "Libraries.h"

#include <bit>
#include <numbers>

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;

namespace {

/// The forward transform of one length. A length that is no power of two
/// becomes a convolution of one that is, by Bluestein's algorithm.
class Plan {
public:
  explicit Plan(size_t length);

  /// The inverse is the forward transform between two conjugations.
  void transform(std::span<Complex> values, bool inverse);

private:
  void transformPowerOfTwo(std::span<Complex> values) const;
  void convolve(std::span<Complex> values);

  std::vector<Complex> roots, chirp, filter, scratch;
};

} // namespace

/// Returns `exp(-2 pi i * numerator / denominator)`.
static Complex getRoot(uint64_t numerator, uint64_t denominator) {
  if (4 * numerator == denominator)
    return {0, -1};
  return std::polar(1.0, -2 * std::numbers::pi * numerator / denominator);
}

static void conjugate(std::span<Complex> values) {
  for (Complex &value : values)
    value = std::conj(value);
}

Plan::Plan(size_t length) {
  size_t padded =
      std::has_single_bit(length) ? length : std::bit_ceil(2 * length - 1);
  for (size_t i = 0; i < padded / 2; ++i)
    roots.push_back(getRoot(i, padded));
  if (padded == length)
    return;

  filter.resize(padded);
  for (size_t i = 0; i < length; ++i) {
    chirp.push_back(getRoot(i * i % (2 * length), 2 * length));
    filter[i] = filter[(padded - i) % padded] =
        std::conj(chirp[i]) / double(padded);
  }
  transformPowerOfTwo(filter);
}

void Plan::transformPowerOfTwo(std::span<Complex> values) const {
  size_t size = values.size();
  for (size_t i = 1, reversed = 0; i < size; ++i) {
    size_t bit = size / 2;
    for (; reversed & bit; bit /= 2)
      reversed ^= bit;
    reversed |= bit;
    if (i < reversed)
      std::swap(values[i], values[reversed]);
  }
  for (size_t half = 1, step = size / 2; half < size; half *= 2, step /= 2) {
    for (size_t start = 0; start < size; start += 2 * half) {
      for (size_t i = 0; i < half; ++i) {
        Complex &even = values[start + i], &odd = values[start + half + i];
        Complex turned = i == 0 ? odd : odd * roots[i * step];
        odd = even - turned;
        even += turned;
      }
    }
  }
}

void Plan::convolve(std::span<Complex> values) {
  scratch.assign(filter.size(), 0);
  for (size_t i = 0; i < values.size(); ++i)
    scratch[i] = values[i] * chirp[i];
  transformPowerOfTwo(scratch);
  for (size_t i = 0; i < scratch.size(); ++i)
    scratch[i] = std::conj(scratch[i] * filter[i]);
  transformPowerOfTwo(scratch);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = std::conj(scratch[i]) * chirp[i];
}

void Plan::transform(std::span<Complex> values, bool inverse) {
  if (inverse)
    conjugate(values);
  if (chirp.empty())
    transformPowerOfTwo(values);
  else
    convolve(values);
  if (inverse)
    conjugate(values);
}

/// Transforms the dimensions of `shape` from 1 up to `end`.
static void transformDimensions(std::vector<Complex> &values,
                                std::span<const int64_t> shape, size_t end,
                                bool inverse) {
  size_t stride = values.size() / shape[0];
  for (size_t length : shape.subspan(1, end - 1)) {
    stride /= length;
    Plan plan(length);
    std::vector<Complex> line(length);
    for (size_t index = 0; index < values.size() / length; ++index) {
      size_t start = index / stride * stride * length + index % stride;
      for (size_t i = 0; i < length; ++i)
        line[i] = values[start + i * stride];
      plan.transform(line, inverse);
      for (size_t i = 0; i < length; ++i)
        values[start + i * stride] = line[i];
    }
  }
}

/// Returns the first half of the spectrum of each row of `length` samples.
static std::vector<Complex> transformRealRows(std::span<const double> samples,
                                              size_t length) {
  Plan plan(length);
  std::vector<Complex> spectra, line;
  for (auto row = samples.begin(); row != samples.end(); row += length) {
    line.assign(row, row + length);
    plan.transform(line, /*inverse=*/false);
    spectra.insert(spectra.end(), line.begin(), line.begin() + length / 2 + 1);
  }
  return spectra;
}

/// The reverse of `transformRealRows`, times `length`.
static std::vector<double> restoreRealRows(std::span<const Complex> spectra,
                                           size_t length) {
  Plan plan(length);
  std::vector<double> samples;
  std::vector<Complex> line(length);
  size_t stored = length / 2 + 1;
  for (auto row = spectra.begin(); row != spectra.end(); row += stored) {
    for (size_t i = 0; i < length; ++i)
      line[i] = i < stored ? row[i] : std::conj(row[length - i]);
    plan.transform(line, /*inverse=*/true);
    // cuFFT's result is undefined unless the imaginary parts cancel. Adding
    // them makes it wrong here too.
    for (Complex value : line)
      samples.push_back(value.real() + value.imag());
  }
  return samples;
}

static void transform(FftCall::Kind kind, const ArrayType &from,
                      const std::byte *source, const ArrayType &to,
                      std::byte *target) {
  size_t rank = from.shape.size();
  if (kind == FftCall::Kind::RealForward) {
    std::vector<double> samples(from.getNumElements());
    decode(from.elementType, source, std::span(samples));
    std::vector<Complex> values = transformRealRows(samples, from.shape.back());
    transformDimensions(values, to.shape, rank - 1, /*inverse=*/false);
    return encode(to.elementType, target, values);
  }

  std::vector<Complex> values(from.getNumElements());
  decode(from.elementType, source, std::span(values));
  if (kind == FftCall::Kind::RealInverse) {
    transformDimensions(values, from.shape, rank - 1, /*inverse=*/true);
    return encode(to.elementType, target,
                  restoreRealRows(values, to.shape.back()));
  }
  transformDimensions(values, from.shape, rank, kind == FftCall::Kind::Inverse);
  encode(to.elementType, target, values);
}

Status host::runCall(const FftCall &step, const Bindings &bindings,
                     Memory &memory) {
  if (step.lengths.empty() || step.lengths.size() > 3)
    return Status::error("a Fourier transform has ", step.lengths.size(),
                         " lengths, not 1 to 3");
  ArrayType from = {step.doublePrecision ? ElementType::C128 : ElementType::C64,
                    step.lengths};
  from.shape.insert(from.shape.begin(), step.batch);
  if (from.isValid() && from.getNumElements() == 0)
    return {};

  ArrayType to = from;
  bool toReal = step.kind == FftCall::Kind::RealInverse;
  if (toReal || step.kind == FftCall::Kind::RealForward) {
    (toReal ? to : from).elementType = getPartType(from.elementType);
    (toReal ? from : to).shape.back() = step.lengths.back() / 2 + 1;
  }
  HLOGPU_TRY(checkSize(step.source, from, "the source"));
  HLOGPU_TRY(checkSize(step.target, to, "the target"));

  DeviceAddress address = bindings.resolve(step.source);
  HLOGPU_TRY_VALUE(
      source, toReal ? memory.update(address, from.getByteSize(), "the source")
                     : memory.read(address, from.getByteSize(), "the source"));
  HLOGPU_TRY_VALUE(target, memory.write(bindings.resolve(step.target),
                                        to.getByteSize(), "the target"));
  if (source.overlaps(target) && (source.data != target.data || from != to))
    return Status::error("the target overlaps the source");

  transform(step.kind, from, source.data, to, target.data);
  if (toReal)
    source.clobber();
  return {};
}
