//===- ThreadMapping.cpp - Which elements a thread takes ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ThreadMapping.h"

using namespace mlir;
using namespace mlir::hlogpu;
using arith::CmpIPredicate;

Values hlogpu::emitStridedLoop(
    PartEmitter &emitter, AffineExpr first, int64_t stride, int64_t unroll,
    Value limit, int64_t size, ValueRange state,
    function_ref<Values(ArrayRef<Slot>, ValueRange)> body, int64_t divisor) {
  CodeBuilder &builder = emitter.builder;
  IndexEmitter &indices = emitter.indices;
  Type type = indices.getType({0, size + stride * unroll});
  limit = builder.emitResize(limit, type);
  return builder.emitFor(
      builder.emitResize(indices.emit(first), type), limit, stride * unroll,
      state, [&](Value counter, ValueRange before) {
        SmallVector<Slot> slots = {{indices.define(counter, size), nullptr}};
        // Past the end, a thread reads its first vector again, which no other
        // thread writes. So all the loads of a trip are unconditional.
        for (int64_t i : llvm::seq<int64_t>(1, unroll)) {
          Value vector = builder.emitWith<arith::AddIOp>(counter, i * stride);
          Value valid;
          if (divisor % (stride * unroll) != 0) {
            valid = arith::CmpIOp::create(builder, CmpIPredicate::slt, vector,
                                          limit);
            vector = arith::SelectOp::create(builder, valid, vector, counter);
          }
          slots.push_back({indices.define(vector, size), valid});
        }
        return body(slots, before);
      });
}

Run hlogpu::emitRun(PartEmitter &emitter, const ReductionView &view,
                    AffineExpr number, int64_t granule, Value valid) {
  CodeBuilder &builder = emitter.builder;
  int64_t chunks = view.getNumChunks();
  // A lone row has no digits, whatever range its variable was given.
  AffineExpr zero = emitter.space.getConstant(0);
  AffineExpr outer = view.outer == 1 ? zero : number.floorDiv(chunks);
  AffineExpr chunk = chunks == 1       ? zero
                     : view.outer == 1 ? number
                                       : number % chunks;

  Type type = emitter.indices.getType({0, view.reduced});
  Value length = builder.emitInteger(type, view.chunk / granule);
  if (chunks > 1 &&
      (view.reduced % view.chunk != 0 || emitter.indices.isGeneric())) {
    Value left = emitter.indices.emit(view.reduced / granule -
                                      chunk * (view.chunk / granule));
    length =
        arith::MinSIOp::create(builder, length, builder.emitResize(left, type));
  }
  length =
      builder.emitSelect(valid, length, builder.emitInteger(type, 0)).front();
  int64_t divisor = view.getAlignment() / granule;
  return {emitter.space.simplify(outer * view.reduced + chunk * view.chunk),
          length, emitter.indices.isGeneric() ? 1 : divisor};
}

AffineExpr hlogpu::emitClamped(PartEmitter &emitter, AffineExpr id,
                               int64_t size, Value &valid) {
  valid = emitter.indices.emitBelow(id, size);
  Value value = emitter.indices.emit(id);
  if (valid)
    value = emitter.builder.emitWith<arith::MinSIOp>(value, size - 1);
  return emitter.indices.define(value, size);
}
