//===- RandomBits.cpp - Counter-based random bit generators ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The ciphers are Threefry-2x32-20 and Philox-4x32-10, from Salmon et al.,
// "Parallel random numbers: as easy as 1, 2, 3". How their counters and words
// are laid over the result follows XLA, so that the bits are the same.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Dialect/ArrayBuilder.h"
#include "HloGpu/Transforms/Legalize/Patterns.h"

#include <array>

using namespace mlir;
using namespace mlir::hlogpu;

namespace {

/// Random bits as u32 or u64, and the words of the next counter.
struct Draw {
  Value bits;
  SmallVector<Value, 2> counter;
};

class Generator {
public:
  /// `key` is a u64 scalar.
  Generator(ArrayBuilder &builder, Value key, ArrayRef<int64_t> shape,
            bool isWide)
      : builder(builder), key(key), shape(shape), isWide(isWide) {}

  Draw drawThreeFry(Value counter);
  Draw drawPhilox(Value low, Value high);

private:
  using Pair = std::array<Value, 2>;
  using Quad = std::array<Value, 4>;

  template <typename OpTy>
  Value apply(Value x, Value y) {
    return builder.create<OpTy>(x, y);
  }
  template <typename OpTy>
  Value apply(Value x, uint64_t y) {
    return apply<OpTy>(x, builder.bitsLike(x, y));
  }
  Value toUnsigned(Value x, unsigned width) {
    return builder.convert(x, IntegerType::get(builder.getContext(), width,
                                               IntegerType::Unsigned));
  }
  Pair split(Value x) {
    return {toUnsigned(x, 32),
            toUnsigned(apply<ShiftRightLogicalOp>(x, 32), 32)};
  }
  Value merge(Value low, Value high) {
    Value upper = apply<ShiftLeftOp>(toUnsigned(high, 64), 32);
    return apply<OrOp>(toUnsigned(low, 64), upper);
  }

  /// Returns `count` counters from `first` on.
  Value countFrom(Value first, int64_t count);
  /// Returns the upper word of a counter whose lower went from `from` to `to`.
  Value carry(Value high, Value from, Value to);
  /// Cuts each of `words` into `outer` runs of `inner`, and lets them
  /// alternate.
  Value interleave(ArrayRef<Value> words, int64_t outer, int64_t inner);

  Pair encrypt(Pair x);
  Quad encrypt(Quad x);

  ArrayBuilder &builder;
  Value key;
  ArrayRef<int64_t> shape;
  bool isWide;
};

} // namespace

Value Generator::countFrom(Value first, int64_t count) {
  Value steps = builder.iota(count, getElementType(first), 0);
  return apply<AddOp>(builder.broadcast(first, count), steps);
}

Value Generator::carry(Value high, Value from, Value to) {
  Value wrapped =
      builder.compare(Direction::LT, to, builder.broadcast(from, getShape(to)));
  Value carried = toUnsigned(wrapped, 64);
  return apply<AddOp>(builder.broadcast(high, getShape(to)), carried);
}

Value Generator::interleave(ArrayRef<Value> words, int64_t outer,
                            int64_t inner) {
  SmallVector<Value> runs;
  for (Value word : words)
    runs.push_back(builder.reshape(word, {outer, 1, inner}));
  return builder.concatenate(runs, 1);
}

Generator::Pair Generator::encrypt(Pair x) {
  constexpr uint32_t kParity = 0x1BD11BDA;
  constexpr unsigned kRotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
  auto [low, high] = split(builder.broadcast(key, getShape(x[0])));
  Value keys[] = {low, high, apply<XorOp>(apply<XorOp>(low, high), kParity)};
  auto inject = [&](unsigned number) {
    x[0] = apply<AddOp>(x[0], keys[number % 3]);
    x[1] = apply<AddOp>(x[1], apply<AddOp>(keys[(number + 1) % 3], number));
  };
  inject(0);
  for (unsigned group : llvm::seq(5U)) {
    for (unsigned rotation : kRotations[group % 2]) {
      x[0] = apply<AddOp>(x[0], x[1]);
      Value up = apply<ShiftLeftOp>(x[1], rotation);
      Value down = apply<ShiftRightLogicalOp>(x[1], 32 - rotation);
      x[1] = apply<XorOp>(apply<OrOp>(up, down), x[0]);
    }
    inject(group + 1);
  }
  return x;
}

Generator::Quad Generator::encrypt(Quad x) {
  constexpr uint32_t kMultipliers[] = {0xD2511F53, 0xCD9E8D57};
  constexpr uint32_t kKeySteps[] = {0x9E3779B9, 0xBB67AE85};
  Pair keys = split(builder.broadcast(key, getShape(x[0])));
  for (uint64_t round : llvm::seq(10)) {
    Quad next;
    for (unsigned half : {0, 1}) {
      Value factor = x[2 - 2 * half];
      uint32_t multiplier = kMultipliers[1 - half];
      Value roundKey = apply<AddOp>(keys[half], round * kKeySteps[half]);
      Value high = apply<MulhiOp>(factor, multiplier);
      next[2 * half] =
          apply<XorOp>(apply<XorOp>(high, x[2 * half + 1]), roundKey);
      next[2 * half + 1] = apply<MultiplyOp>(factor, multiplier);
    }
    x = next;
  }
  return x;
}

/// Returns the dimension along which neighbours share a Threefry counter: the
/// first of even size, or else the first of the largest.
static size_t getPairedDim(ArrayRef<int64_t> shape) {
  const auto *even = llvm::find_if(shape, [](int64_t n) { return n % 2 == 0; });
  return (even != shape.end() ? even : llvm::max_element(shape)) -
         shape.begin();
}

Draw Generator::drawThreeFry(Value counter) {
  if (isWide) {
    int64_t count = llvm::product_of(shape);
    Pair words = encrypt(split(countFrom(counter, count)));
    Value bits = builder.reshape(merge(words[0], words[1]), shape);
    return {bits, {apply<AddOp>(counter, count)}};
  }
  Dims padded = shape.empty() ? Dims{1} : Dims(shape);
  size_t dim = getPairedDim(padded);
  int64_t size = padded[dim];
  padded[dim] += size % 2;
  int64_t outer = llvm::product_of(ArrayRef(padded).take_front(dim + 1)) / 2;
  int64_t inner = llvm::product_of(ArrayRef(padded).drop_front(dim + 1));
  Pair words = encrypt(split(countFrom(counter, outer * inner)));
  Value bits = builder.reshape(interleave(words, outer, inner), padded);
  bits = builder.reshape(builder.sliceAlong(bits, dim, 0, size), shape);
  return {bits, {apply<AddOp>(counter, outer * inner)}};
}

Draw Generator::drawPhilox(Value low, Value high) {
  int64_t size = llvm::product_of(shape);
  int64_t count = llvm::divideCeil(size, isWide ? 2 : 4);
  Value lows = countFrom(low, count);
  Pair lower = split(lows), upper = split(carry(high, low, lows));
  Quad words = encrypt(Quad{lower[0], lower[1], upper[0], upper[1]});
  Value bits =
      isWide
          ? interleave({merge(words[0], words[1]), merge(words[2], words[3])},
                       count, 1)
          : interleave(words, count, 1);
  bits = builder.reshape(bits, getNumElements(bits));
  bits = builder.reshape(builder.sliceAlong(bits, 0, 0, size), shape);
  Value nextLow = apply<AddOp>(low, count);
  return {bits, {nextLow, carry(high, low, nextLow)}};
}

static LogicalResult expandRandomBits(RngBitGeneratorOp op,
                                      PatternRewriter &rewriter) {
  ArrayBuilder builder(rewriter, op.getLoc());
  RankedTensorType type = getTensorType(op.getBits());
  unsigned width = type.getElementTypeBitWidth();
  Value state =
      builder.convert(op.getState(), rewriter.getIntegerType(64, false));
  int64_t length = getNumElements(state);
  Value key = builder.extract(state, 0, 0), low = builder.extract(state, 0, 1);
  Generator generator(builder, key, type.getShape(), /*isWide=*/width == 64);
  // Where the state has no third word, the key doubles as it.
  Draw draw =
      op.getAlgorithm() == RngAlgorithm::ThreeFry
          ? generator.drawThreeFry(low)
          : generator.drawPhilox(low, builder.extract(state, 0, 2 % length));

  SmallVector<Value> next = {builder.reshape(key, 1)};
  for (Value word : ArrayRef(draw.counter).take_front(length - 1))
    next.push_back(builder.reshape(word, 1));
  Value bits =
      builder.convert(draw.bits, rewriter.getIntegerType(width, false));
  if (bits.getType() != type)
    bits = builder.create<BitcastConvertOp>(type, bits);
  rewriter.replaceOp(op, {builder.convert(builder.concatenate(next, 0),
                                          getElementType(op.getState())),
                          bits});
  return success();
}

void hlogpu::populateRandomBitExpansionPatterns(RewritePatternSet &patterns) {
  patterns.add(expandRandomBits);
}
