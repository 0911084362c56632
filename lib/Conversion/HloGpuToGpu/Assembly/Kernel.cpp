//===- Kernel.cpp - Joins a launch's parts into a kernel ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The blocks of a launch are those of the first body's instances, then the
// second's, and so on. A block finds its body by binary search in code, and its
// instance by binary search in the argument table, or by a division if all
// instances have equally many blocks.
//
// A kernel whose bodies have one instance each takes plain pointers instead.
//
//===----------------------------------------------------------------------===//

#include "Kernel.h"

#include "../Thread/CodeBuilder.h"
#include "ArgumentTable.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

namespace {

class Assembler {
public:
  Assembler(Location loc, MutableArrayRef<Body> bodies, int64_t threads)
      : builder(loc, loc.getContext()), bodies(bodies), arguments(bodies) {
    kernel.threads = threads;
  }

  FailureOr<Kernel> assemble(const Chip &chip) &&;

private:
  gpu::GPUFuncOp createFunction(bool usesTable);
  Value emitSharedMemory(int64_t bytes);
  Value emitTableLoad(Value base, int64_t offset, Type type);
  Value emitInstanceSearch(const Body &body, const BodyLayout &layout,
                           Value block);
  Value emitConstant(Value record, const BodyLayout &layout, Source source,
                     Type type);
  void emitBody(size_t number, Value block);
  void emitDispatch(size_t first, size_t limit, Value block);

  CodeBuilder builder;
  MutableArrayRef<Body> bodies;
  ArgumentTable arguments;
  Kernel kernel;

  gpu::GPUFuncOp function;
  /// Null if the kernel takes plain pointers.
  Value table;
  Value sharedMemory;
};

} // namespace

gpu::GPUFuncOp Assembler::createFunction(bool usesTable) {
  kernel.module = gpu::GPUModuleOp::create(builder, "kernel");
  builder.setInsertionPointToEnd(kernel.module->getBody());
  bool byValue = usesTable && !kernel.indirect;
  Type pointer =
      builder.getType<LLVM::LLVMPointerType>(byValue ? 0 : kGlobalAddressSpace);
  SmallVector<Type> parameters(usesTable ? 1 : arguments.sharedPointers.size(),
                               pointer);

  auto created = gpu::GPUFuncOp::create(
      builder, "kernel", builder.getFunctionType(parameters, {}));
  created->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                   builder.getUnitAttr());
  created.setKnownBlockSize(ArrayRef<int32_t>{int32_t(kernel.threads), 1, 1});
  if (byValue) {
    // The table is indexed where the driver puts it, with no copy.
    Type bytes =
        LLVM::LLVMArrayType::get(builder.getI8Type(), kernel.arguments.size());
    created.setArgAttr(0, LLVM::LLVMDialect::getByValAttrName(),
                       TypeAttr::get(bytes));
    created.setArgAttr(0, LLVM::LLVMDialect::getAlignAttrName(),
                       builder.getI64IntegerAttr(kPointerBytes));
  }
  builder.setInsertionPointToEnd(&created.front());
  return created;
}

Value Assembler::emitSharedMemory(int64_t bytes) {
  bool isStatic = bytes <= kStaticSharedBytes;
  kernel.dynamicSharedBytes = isStatic ? 0 : bytes;
  OpBuilder outside(function);
  auto global = LLVM::GlobalOp::create(
      outside, builder.getLoc(),
      LLVM::LLVMArrayType::get(builder.getI8Type(), isStatic ? bytes : 0),
      /*isConstant=*/false,
      isStatic ? LLVM::Linkage::Internal : LLVM::Linkage::External,
      "shared_memory", /*value=*/nullptr, kSharedAlignment,
      kSharedAddressSpace);
  return LLVM::AddressOfOp::create(builder, global);
}

Value Assembler::emitTableLoad(Value base, int64_t offset, Type type) {
  Value address =
      builder.emitOffset(base, builder.getI8Type(), builder.emitI32(offset));
  return LLVM::LoadOp::create(builder, type, address,
                              /*alignment=*/type.isInteger(32) ? 4 : 8,
                              /*isVolatile=*/false, /*isNonTemporal=*/false,
                              /*isInvariant=*/true);
}

/// Returns the last instance of `body` that starts at or before `block`.
Value Assembler::emitInstanceSearch(const Body &body, const BodyLayout &layout,
                                    Value block) {
  int64_t blocks = body.instances.front().blocks;
  if (blocks > 0 && llvm::all_of(body.instances, [&](const Instance &instance) {
        return instance.blocks == blocks;
      }))
    return builder.emitWith<arith::DivUIOp>(
        builder.emitWith<arith::SubIOp>(block, layout.firstBlock), blocks);
  Type i32 = builder.getI32Type();
  Value found = builder.emitI32(0);
  for (int64_t left = body.instances.size(); left > 1; left -= left / 2) {
    Value middle = builder.emitWith<arith::AddIOp>(found, left / 2);
    Value start = emitTableLoad(builder.emitOffset(table, i32, middle),
                                layout.startsOffset, i32);
    found = arith::SelectOp::create(
        builder,
        arith::CmpIOp::create(builder, CmpIPredicate::sle, start, block),
        middle, found);
  }
  return found;
}

Value Assembler::emitConstant(Value record, const BodyLayout &layout,
                              Source source, Type type) {
  const Field &field = layout.fields[*source.field];
  Value bits =
      builder.emitResize(emitTableLoad(record, field.offset,
                                       builder.getIntegerType(8 * field.bytes)),
                         builder.getIntegerType(type.getIntOrFloatBitWidth()));
  if (isa<FloatType>(type))
    return arith::BitcastOp::create(builder, type, bits);
  return builder.emitWith<arith::AddIOp>(bits, source.value);
}

void Assembler::emitBody(size_t number, Value block) {
  Body &body = bodies[number];
  const BodyLayout &layout = arguments.layouts[number];
  Block &code = body.code->front();

  Value record, start = builder.emitI32(layout.firstBlock);
  if (body.instances.size() > 1) {
    Type i32 = builder.getI32Type();
    Value instance = emitInstanceSearch(body, layout, block);
    start = emitTableLoad(builder.emitOffset(table, i32, instance),
                          layout.startsOffset, i32);
    record = builder.emitOffset(
        table, builder.getI8Type(),
        builder.emitWith<arith::AddIOp>(
            builder.emitWith<arith::MulIOp>(instance, layout.recordBytes),
            layout.recordsOffset));
  }
  code.getArgument(Part::kBlockNumber)
      .replaceAllUsesWith(number == 0 && !record
                              ? block
                              : arith::SubIOp::create(builder, block, start));
  if (body.sharedBytes > 0)
    code.getArgument(Part::kSharedMemory).replaceAllUsesWith(sharedMemory);

  for (auto [argument, source] :
       llvm::zip_equal(code.getArguments().drop_front(Part::kFirstPointer),
                       layout.pointers)) {
    int64_t offset = source.field ? layout.fields[*source.field].offset
                                  : arguments.sharedPointers.at(source.value);
    argument.replaceAllUsesWith(
        table ? emitTableLoad(source.field ? record : table, offset,
                              argument.getType())
              : function.getArgument(offset / kPointerBytes));
  }

  for (auto [constant, source] :
       llvm::zip_equal(getScalarConstants(*body.code), layout.constants)) {
    if (!source.field) {
      setBits(constant, source.value);
      continue;
    }
    constant.replaceAllUsesWith(
        emitConstant(record, layout, source, constant.getType()));
    constant.erase();
  }
  Block *target = builder.getInsertionBlock();
  target->getOperations().splice(target->end(), code.getOperations());
}

void Assembler::emitDispatch(size_t first, size_t limit, Value block) {
  if (limit - first <= 1) {
    if (first < limit)
      emitBody(first, block);
    return;
  }
  size_t middle = (first + limit) / 2;
  auto emitHalf = [&](size_t from, size_t to) {
    emitDispatch(from, to, block);
    return Values();
  };
  builder.emitIf(
      builder.emitCompare(CmpIPredicate::slt, block,
                          arguments.layouts[middle].firstBlock),
      [&] { return emitHalf(first, middle); },
      [&] { return emitHalf(middle, limit); });
}

FailureOr<Kernel> Assembler::assemble(const Chip &chip) && {
  int64_t sharedBytes = 0;
  bool usesTable = false;
  for (const Body &body : bodies) {
    sharedBytes = std::max(sharedBytes, body.sharedBytes);
    usesTable |= body.instances.size() > 1;
  }
  if (!llvm::isInt<32>(arguments.blocks))
    return builder.emitError("the kernel needs ")
           << arguments.blocks << " blocks, more than a grid holds";
  if (sharedBytes > chip.sharedBytesPerBlock)
    return builder.emitError("the kernel needs ")
           << sharedBytes << " bytes of shared memory, but a block of "
           << chip.name << " has " << chip.sharedBytesPerBlock;

  kernel.blocks = std::max<int64_t>(arguments.blocks, 1);
  kernel.arguments = std::move(arguments.bytes);
  kernel.pointers = std::move(arguments.pointers);
  kernel.indirect = int64_t(kernel.arguments.size()) > chip.argumentBytes;
  usesTable |= kernel.indirect;
  function = createFunction(usesTable);
  if (usesTable)
    table = function.getArgument(0);
  if (sharedBytes > 0)
    sharedMemory = emitSharedMemory(sharedBytes);
  emitDispatch(0, bodies.size(),
               arith::IndexCastOp::create(
                   builder, builder.getI32Type(),
                   gpu::BlockIdOp::create(builder, gpu::Dimension::x)));
  gpu::ReturnOp::create(builder);
  return std::move(kernel);
}

FailureOr<Kernel> hlogpu::assembleKernel(Location loc,
                                         MutableArrayRef<Body> bodies,
                                         int64_t threads, const Chip &chip) {
  return Assembler(loc, bodies, threads).assemble(chip);
}
