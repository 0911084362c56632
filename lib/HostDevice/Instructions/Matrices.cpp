//===- Matrices.cpp - Tensor-core products and their fragments ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A warp's lanes form 8 groups of 4. A register holds part of an 8 by 16-byte
// tile: the lane's group is its row, and each lane of the group has 4 bytes.
//
//===----------------------------------------------------------------------===//

#include "../Machine/NarrowFloat.h"
#include "Instructions.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;
using llvm::APFloat;
using llvm::ArrayRef;
using llvm::SmallVector;
using ptx::Type;

static constexpr unsigned kTileRows = 8, kGroupLanes = 4, kRowBytes = 16;

static bool requireWholeWarp(Warp &warp, LaneMask lanes) {
  if (lanes != kAllLanes)
    warp.fail(
        std::countr_zero(lanes),
        Status::error("a matrix instruction needs all 32 lanes, but lane ",
                      std::countr_one(lanes), " takes no part"));
  return lanes == kAllLanes;
}

static void gatherWarp(Decoder &decoder) {
  decoder.expect("sync");
  decoder.expect("aligned");
  decoder.builder.waitFor(decoder.builder.getConstant(kAllLanes));
}

//===----------------------------------------------------------------------===//
// ldmatrix and stmatrix
//===----------------------------------------------------------------------===//

/// The operands are a register for each tile, and then the address. Lane
/// `8 * i + j` has that of row `j` of tile `i`.
template <bool Stores, bool Transposes>
static void moveTiles(Warp &warp, const Instruction &instruction,
                      LaneMask lanes) {
  ArrayRef<Register> tiles = ArrayRef(instruction.operands).drop_back();
  Lanes<std::byte *> rows;
  if (!requireWholeWarp(warp, lanes) ||
      !warp.locate(warp.getSite(instruction.detail), kRowBytes,
                   warp.get<uint64_t>(instruction.operands.back()),
                   llvm::maskTrailingOnes<LaneMask>(kTileRows * tiles.size()),
                   rows))
    return;
  for (auto [tile, fragment] : llvm::enumerate(tiles)) {
    // Element `2 * lane + half` of the fragment is that of the tile by rows.
    auto *elements =
        reinterpret_cast<std::byte *>(&warp.get<uint32_t>(fragment));
    for (unsigned index = 0; index < kTileRows * kTileRows; ++index) {
      unsigned row = index / kTileRows, column = index % kTileRows;
      if (Transposes)
        std::swap(row, column);
      std::byte *inMemory = rows[kTileRows * tile + row] + 2 * column;
      std::byte *inRegister = elements + 2 * index;
      std::memcpy(Stores ? inMemory : inRegister,
                  Stores ? inRegister : inMemory, 2);
    }
  }
}

template <bool Stores>
static void decodeMoveTiles(Decoder &decoder) {
  Builder &builder = decoder.builder;
  gatherWarp(decoder);
  decoder.expect("m8n8");
  decoder.expect("b16");
  unsigned count = 1 << decoder.expectOneOf({"x1", "x2", "x4"});
  Instruction::Handler handler = decoder.take("trans")
                                     ? moveTiles<Stores, /*Transposes=*/true>
                                     : moveTiles<Stores, /*Transposes=*/false>;
  Address address = decoder.readAddress(Stores ? 0 : 1, decoder.takeSpace());
  uint32_t site = builder.addSite(address.getSite(
      Stores ? AccessSite::Kind::Store : AccessSite::Kind::Load, kRowBytes));
  if (Stores) {
    SmallVector<Register> operands = decoder.readElements(1, count, kU32);
    operands.push_back(address.base);
    return builder.emit(handler, {}, operands, site);
  }
  SmallVector<Register> tiles;
  for (unsigned tile = 0; tile < count; ++tile)
    tiles.push_back(builder.createTemporary(/*isWide=*/false));
  builder.emit(handler, tiles, address.base, site);
  decoder.writeElements(0, kU32, tiles);
}

//===----------------------------------------------------------------------===//
// mma
//===----------------------------------------------------------------------===//

/// The result is 16 by 8. The reduced dimension has 16 or 32 bytes.
static constexpr unsigned kResultRows = 16, kMaxDepth = 32;

static double decodeElement(Type::Kind kind, unsigned bits, uint32_t value) {
  switch (kind) {
  case Type::Signed:
    return bits == 8 ? int8_t(value) : int32_t(value);
  case Type::Unsigned:
    return uint8_t(value);
  case Type::Bfloat:
    return Bfloat::widen(value);
  case Type::TensorFloat:
    return fromBits<float>(value & ~0x1fffu);
  case Type::E4m3:
    return APFloat(APFloat::Float8E4M3FN(), llvm::APInt(8, value & 0xff))
        .convertToDouble();
  case Type::E5m2:
    return Half::widen(value << 8);
  default:
    return bits == 16 ? Half::widen(value) : fromBits<float>(value);
  }
}

namespace {

/// The types of a product, which fit an instruction's `detail`.
struct ProductTypes {
  Type::Kind lhs, rhs;
  uint8_t operandBits : 7, saturates : 1;
  Type::Kind accumulator;
};

} // namespace

/// Reads the rows of an operand whose `tiles` go down first, in `bands`.
static void readOperand(Warp &warp, ArrayRef<Register> tiles, unsigned bands,
                        Type::Kind kind, unsigned bits,
                        double (*rows)[kMaxDepth]) {
  unsigned perLane = 32 / bits;
  for (auto [tile, fragment] : llvm::enumerate(tiles)) {
    for (auto [lane, word] : llvm::enumerate(warp.get<uint32_t>(fragment))) {
      double *row = rows[tile % bands * kTileRows + lane / kGroupLanes];
      unsigned first =
          (tile / bands * kGroupLanes + lane % kGroupLanes) * perLane;
      for (unsigned element = 0; element < perLane; ++element)
        row[first + element] =
            decodeElement(kind, bits, word >> element * bits);
    }
  }
}

/// The operands are 4 results, the tiles of the left operand, half as many of
/// the right one, which is transposed, and 4 addends. PTX leaves the order and
/// the rounding of the sum open; it is exact here, and rounded once.
static void multiply(Warp &warp, const Instruction &instruction,
                     LaneMask lanes) {
  if (!requireWholeWarp(warp, lanes))
    return;
  auto types = std::bit_cast<ProductTypes>(instruction.detail);
  ArrayRef<Register> operands = instruction.operands;
  ArrayRef<Register> factors = operands.drop_front(4).drop_back(4);
  unsigned slices = factors.size() / 3;
  unsigned depth = slices * kRowBytes * 8 / types.operandBits;
  double lhs[kResultRows][kMaxDepth], rhs[kTileRows][kMaxDepth];
  readOperand(warp, factors.drop_back(slices), /*bands=*/2, types.lhs,
              types.operandBits, lhs);
  readOperand(warp, factors.take_back(slices), /*bands=*/1, types.rhs,
              types.operandBits, rhs);

  Lanes<uint32_t> results[4];
  for (auto [index, addend] : llvm::enumerate(operands.take_back(4))) {
    for (auto [lane, word] : llvm::enumerate(warp.get<uint32_t>(addend))) {
      const double *row = lhs[index / 2 * kTileRows + lane / kGroupLanes];
      const double *column = rhs[lane % kGroupLanes * 2 + index % 2];
      double sum = decodeElement(types.accumulator, 32, word);
      for (unsigned term = 0; term < depth; ++term)
        sum += row[term] * column[term];
      if (types.saturates)
        sum = std::clamp<double>(sum, INT32_MIN, INT32_MAX);
      results[index][lane] = types.accumulator == Type::Signed
                                 ? uint32_t(int64_t(sum))
                                 : toBits(float(sum));
    }
  }
  for (auto [target, values] : llvm::zip_equal(operands.take_front(4), results))
    warp.get<uint32_t>(target) = values;
}

/// Only accumulators of 32 bits are known.
static void decodeMultiply(Decoder &decoder) {
  Builder &builder = decoder.builder;
  gatherWarp(decoder);
  unsigned depth =
      4 << decoder.expectOneOf({"m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32"});
  decoder.expect("row");
  decoder.expect("col");
  Type result = decoder.takeType(), lhs = decoder.takeType(),
       rhs = decoder.takeType(), addend = decoder.takeType();
  unsigned slices = depth * lhs.bits / 8 / kRowBytes;
  if (result != addend || result.getTotalBits() != 32 || result.isPair ||
      lhs.bits != rhs.bits || lhs.bits > 32 || (slices != 1 && slices != 2))
    return decoder.refuse();

  SmallVector<Register> results, sources;
  for (auto [index, count] :
       llvm::enumerate(std::array{2 * slices, slices, 4u}))
    llvm::append_range(sources, decoder.readElements(1 + index, count, kU32));
  for (unsigned index = 0; index < 4; ++index)
    results.push_back(builder.createTemporary(/*isWide=*/false));
  builder.emit(multiply, results, sources,
               std::bit_cast<uint32_t>(
                   ProductTypes{lhs.kind, rhs.kind, lhs.bits,
                                decoder.take("satfinite"), result.kind}));
  decoder.writeElements(0, kU32, results);
}

void host::addMatrixInstructions(InstructionTable &table) {
  table["ldmatrix"] = decodeMoveTiles</*Stores=*/false>;
  table["stmatrix"] = decodeMoveTiles</*Stores=*/true>;
  table["mma"] = decodeMultiply;
}
