//===- AsyncCopies.cpp - Asynchronous copies to shared memory -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A copy destroys its target when it starts, and fills it as late as PTX
// allows: in the wait that covers it. So a wait that is missing or comes too
// late gives a wrong result, and so does a copy that starts too early.
//
//===----------------------------------------------------------------------===//

#include "Instructions.h"

#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;
using Kind = AccessSite::Kind;

/// The operands are the target, the source and the bytes to read. The sites of
/// the source, the start and the end follow one another.
static void startCopy(Warp &warp, const Instruction &instruction,
                      LaneMask lanes) {
  const AccessSite &source = warp.getSite(instruction.detail);
  AsyncCopy copy = {.site = &warp.getSite(instruction.detail + 2),
                    .lanes = lanes,
                    .targets = warp.get<uint64_t>(instruction.operands[0]),
                    .sourceBytes = warp.get<uint32_t>(instruction.operands[2])};
  forEachLane(lanes, [&](unsigned lane) {
    if (copy.sourceBytes[lane] > source.size)
      warp.fail(lane, Status::error("an asynchronous copy of ", source.size,
                                    " bytes reads ", copy.sourceBytes[lane]));
  });
  for (uint32_t size = 1; size <= source.size; ++size) {
    LaneMask alike = 0;
    forEachLane(lanes, [&](unsigned lane) {
      alike |= LaneMask(copy.sourceBytes[lane] == size) << lane;
    });
    if (alike != 0 &&
        !warp.locate(source, size, warp.get<uint64_t>(instruction.operands[1]),
                     alike, copy.sources))
      return;
  }

  Lanes<std::byte *> targets;
  if (!warp.locate(warp.getSite(instruction.detail + 1), source.size,
                   copy.targets, lanes, targets))
    return;
  forEachLane(lanes, [&](unsigned lane) {
    std::memset(targets[lane], 0xff, source.size);
  });
  warp.getAsyncCopies().push_back(copy);
}

static void commitGroup(Warp &warp, const Instruction &, LaneMask lanes) {
  for (AsyncCopy &copy : warp.getAsyncCopies())
    forEachLane(lanes, [&](unsigned lane) { ++copy.commits[lane]; });
}

/// `detail` is the number of the latest groups that may stay in flight.
static void waitForGroups(Warp &warp, const Instruction &instruction,
                          LaneMask lanes) {
  for (AsyncCopy &copy : warp.getAsyncCopies()) {
    LaneMask due = 0;
    forEachLane(lanes & copy.lanes, [&](unsigned lane) {
      due |= LaneMask(copy.commits[lane] > instruction.detail) << lane;
    });
    Lanes<std::byte *> targets;
    if (!warp.locate(*copy.site, copy.site->size, copy.targets, due, targets))
      return;
    forEachLane(due, [&](unsigned lane) {
      std::memset(targets[lane], 0, copy.site->size);
      std::copy_n(copy.sources[lane], copy.sourceBytes[lane], targets[lane]);
    });
    copy.lanes &= ~due;
  }
  llvm::erase_if(warp.getAsyncCopies(),
                 [](const AsyncCopy &copy) { return copy.lanes == 0; });
}

/// The last operand, if any, is a count of bytes or says to read none.
static Register readSourceBytes(Decoder &decoder, uint32_t size) {
  Register all = decoder.builder.getConstant(size);
  if (decoder.getNumOperands() < 4)
    return all;
  const ptx::Operand &operand = decoder.getOperand(3);
  std::optional<Symbol> symbol;
  if (!operand.name.empty())
    symbol = decoder.findSymbol(operand.name);
  if (!symbol || symbol->variable->type != kPredicate)
    return decoder.read(operand, kU32);
  return decoder.builder.apply(
      [](bool ignores, uint32_t size) { return ignores ? 0 : size; },
      {decoder.read(operand, kPredicate), all});
}

static void decodeCopy(Decoder &decoder) {
  Builder &builder = decoder.builder;
  decoder.expect("async");
  if (decoder.take("commit_group"))
    return builder.emit(commitGroup, {}, {});
  if (decoder.take("wait_group"))
    return builder.emit(waitForGroups, {}, {}, decoder.getImmediate(0));
  if (decoder.take("wait_all")) {
    builder.emit(commitGroup, {}, {});
    return builder.emit(waitForGroups, {}, {}, /*detail=*/0);
  }

  bool bypassesL1 = decoder.expectOneOf({"ca", "cg"});
  decoder.ignore(isCacheHint);
  Address target = decoder.readAddress(0, decoder.takeSpace());
  Address source = decoder.readAddress(1, decoder.takeSpace());
  uint64_t size = decoder.getImmediate(2);
  if (size != 16 && (bypassesL1 || (size != 4 && size != 8)))
    return decoder.refuse();
  Register sourceBytes = readSourceBytes(decoder, size);
  uint32_t first = builder.addSite(source.getSite(Kind::Load, size));
  builder.addSite(target.getSite(Kind::CopyStart, size));
  builder.addSite(target.getSite(Kind::CopyEnd, size));
  builder.emit(startCopy, {}, {target.base, source.base, sourceBytes}, first);
}

void host::addAsyncCopies(InstructionTable &table) { table["cp"] = decodeCopy; }
