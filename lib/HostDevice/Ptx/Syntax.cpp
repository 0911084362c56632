//===- Syntax.cpp - The names of PTX's spaces and types -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Syntax.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir::hlogpu::runtime::host;

std::optional<ptx::Space> ptx::parseSpace(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Space>>(name)
      .Case("reg", Space::Register)
      .Cases({"global", "const"}, Space::Global)
      .Cases({"shared", "shared::cta"}, Space::Shared)
      .Case("local", Space::Local)
      .Cases({"param", "param::entry", "param::func"}, Space::Param)
      .Default(std::nullopt);
}

std::optional<ptx::Type> ptx::parseType(llvm::StringRef name) {
  bool isPair = name.consume_back("x2");
  std::optional<Type> type = llvm::StringSwitch<std::optional<Type>>(name)
                                 .Case("pred", Type{Type::Predicate, 1})
                                 .Case("b8", Type{Type::Bits, 8})
                                 .Case("b16", Type{Type::Bits, 16})
                                 .Case("b32", Type{Type::Bits, 32})
                                 .Case("b64", Type{Type::Bits, 64})
                                 .Case("u8", Type{Type::Unsigned, 8})
                                 .Case("u16", Type{Type::Unsigned, 16})
                                 .Case("u32", Type{Type::Unsigned, 32})
                                 .Case("u64", Type{Type::Unsigned, 64})
                                 .Case("s8", Type{Type::Signed, 8})
                                 .Case("s16", Type{Type::Signed, 16})
                                 .Case("s32", Type{Type::Signed, 32})
                                 .Case("s64", Type{Type::Signed, 64})
                                 .Case("f16", Type{Type::Float, 16})
                                 .Case("f32", Type{Type::Float, 32})
                                 .Case("f64", Type{Type::Float, 64})
                                 .Case("bf16", Type{Type::Bfloat, 16})
                                 .Case("tf32", Type{Type::TensorFloat, 32})
                                 .Case("e4m3", Type{Type::E4m3, 8})
                                 .Case("e5m2", Type{Type::E5m2, 8})
                                 .Default(std::nullopt);
  if (!type || (isPair && type->bits == 64))
    return std::nullopt;
  type->isPair = isPair;
  return type;
}
