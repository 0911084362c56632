//===- Libm.cpp - The C library in place of libdevice ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Instructions.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;
using llvm::ArrayRef;
using llvm::StringRef;
using ptx::Type;

namespace {

struct LibmFunction {
  LaneFunction function;
  Type type;
  unsigned arity;
};

using LibmTable = llvm::StringMap<LibmFunction>;

} // namespace

/// Adds `__nv_NAME`, and for f32 `__nv_NAMEf` and its approximation.
template <typename Lambda>
static void add(LibmTable &table, const std::string &name, unsigned arity,
                Lambda lambda) {
  table.insert({"__nv_" + name, {onFloats(kF64, lambda), kF64, arity}});
  for (std::string prefix : {"__nv_", "__nv_fast_"})
    table.insert({prefix + name + "f", {onFloats(kF32, lambda), kF32, arity}});
}

static LibmTable makeTable() {
  LibmTable table;
#define UNARY(name)                                                            \
  add(table, #name, 1, []<typename T>(T x) { return std::name(x); })
#define BINARY(name)                                                           \
  add(table, #name, 2, []<typename T>(T x, T y) { return std::name(x, y); })
  // clang-format off
  UNARY(acos); UNARY(acosh); UNARY(asin); UNARY(asinh); UNARY(atan);
  UNARY(atanh); UNARY(cbrt); UNARY(cos); UNARY(cosh); UNARY(erf); UNARY(erfc);
  UNARY(exp); UNARY(exp2); UNARY(expm1); UNARY(log); UNARY(log1p); UNARY(log2);
  UNARY(sin); UNARY(sinh); UNARY(tan); UNARY(tanh);
  BINARY(atan2); BINARY(fmod); BINARY(pow);
  // clang-format on
#undef UNARY
#undef BINARY
  add(table, "rsqrt", 1,
      []<typename T>(T x) { return T(1 / std::sqrt(double(x))); });
  return table;
}

void host::decodeLibmCall(Decoder &decoder, StringRef name,
                          ArrayRef<Symbol> results,
                          ArrayRef<Symbol> arguments) {
  static const LibmTable table = makeTable();
  auto found = table.find(name);
  if (found == table.end())
    return decoder.fail(
        Status::error("the host device has no function '", name.str(), "'"));
  const LibmFunction &callee = found->second;
  auto fits = [&](const Symbol &symbol) {
    return symbol.variable->size == callee.type.getBytes();
  };
  if (results.size() != 1 || arguments.size() != callee.arity ||
      !fits(results.front()) || !llvm::all_of(arguments, fits))
    return decoder.fail(
        Status::error("'", name.str(), "' is declared with the wrong type"));

  Builder &builder = decoder.builder;
  auto getAddress = [](const Symbol &symbol) {
    return Address{.base = symbol.value, .space = symbol.space};
  };
  llvm::SmallVector<Register> values;
  for (const Symbol &argument : arguments)
    llvm::append_range(values,
                       emitLoad(builder, getAddress(argument), callee.type));
  emitStore(builder, getAddress(results.front()), callee.type,
            builder.apply(callee.function, values));
}
