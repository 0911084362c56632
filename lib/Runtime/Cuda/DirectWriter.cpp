//===- DirectWriter.cpp - PTX that stands in for a library ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DirectWriter.h"

#include <bit>
#include <cstdio>
#include <utility>

namespace mlir::hlogpu::runtime::cuda {

using enum ElementType;

ElementType DirectWriter::getSumType(ElementType type) {
  if (type == S8)
    return S32;
  return getByteWidth(type) < 4 ? F32 : type;
}

DirectWriter::DirectWriter(const char *name,
                           std::initializer_list<const char *> arrays,
                           ElementType resultType)
    : real(getName(getPartType(getSumType(resultType)))),
      resultType(resultType) {
  text.imbue(std::locale::classic());
  text << ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry "
       << name;
  const char *separator = "(";
  for (const char *array : arrays)
    text << std::exchange(separator, ", ") << ".param .u64 " << array;
  text << ") {\n";
  line(".reg .pred %if");
  line(".reg .b16 %half");
  line(".reg .b32 %bits, %odd");
  line(".reg .b64 %i, %at");
  line(".reg .", real, " %zero, %sum, %lhs, %rhs, %sum_im, %lhs_im, %rhs_im");
  line("mov.b", real.substr(1), " %zero, 0");
  line("mov.", real, " %sum, %zero");
  line("mov.", real, " %sum_im, %zero");
}

std::string DirectWriter::spell(float number) {
  char literal[sizeof("0f00000000")];
  std::snprintf(literal, sizeof(literal), "0f%08X",
                std::bit_cast<uint32_t>(number));
  return literal;
}

void DirectWriter::splitThreadNumber(const Indices &indices) {
  line("mov.u32 %bits, %ctaid.x");
  line("mov.u32 %odd, %tid.x");
  line("cvt.u64.u32 %i, %odd");
  line("mad.wide.u32 %i, %bits, ", threads, ", %i");
  for (auto index = indices.rbegin(); index != indices.rend(); ++index) {
    line("rem.u64 ", index->name, ", %i, ", index->size);
    line("div.u64 %i, %i, ", index->size);
  }
  line("setp.ne.u64 %if, %i, 0");
  line("@%if ret");
}

void DirectWriter::openLoop(const Index &index) {
  line("mov.b64 ", index.name, ", 0");
  text << "loop_" << index.name.substr(1) << ":\n";
}

void DirectWriter::closeLoop(const Index &index) {
  text << "next_" << index.name.substr(1) << ":\n";
  line("add.s64 ", index.name, ", ", index.name, ", 1");
  line("setp.lt.s64 %if, ", index.name, ", ", index.size);
  line("@%if bra loop_", index.name.substr(1));
}

/// Turns `%at` from the number of an element into its address.
void DirectWriter::locate(const std::string &array, ElementType type) {
  line("ld.param.u64 %i, [", array, "]");
  line("mad.lo.s64 %at, %at, ", getByteWidth(type), ", %i");
}

/// E5M2 is the upper half of an f16. E4M3FN has one bit less of exponent, and
/// so 1/256 of the value that it has as an f16.
void DirectWriter::loadFloat8(const char *target, ElementType type) {
  line("ld.global.u8 %bits, [%at]");
  if (type == F8E4M3FN) {
    line("and.b32 %odd, %bits, 0x7f");
    line("setp.eq.u32 %if, %odd, 0x7f");
    line("sub.u32 %bits, %bits, %odd");
    line("mad.lo.u32 %bits, %bits, 2, %odd");
    line("selp.b32 %bits, 0xff, %bits, %if");
  }
  line("shl.b32 %bits, %bits, ", type == F8E4M3FN ? 7 : 8);
  line("cvt.u16.u32 %half, %bits");
  line("cvt.f32.f16 ", target, ", %half");
  if (type == F8E4M3FN)
    line("mul.rn.f32 ", target, ", ", target, ", ", spell(256));
}

void DirectWriter::load(const char *target, const std::string &array,
                        ElementType type) {
  locate(array, type);
  if (type == F8E4M3FN || type == F8E5M2)
    return loadFloat8(target, type);
  if (type == F16) {
    line("ld.global.b16 %half, [%at]");
    return line("cvt.f32.f16 ", target, ", %half");
  }
  if (type == BF16) {
    line("ld.global.u16 %bits, [%at]");
    line("shl.b32 %bits, %bits, 16");
    return line("mov.b32 ", target, ", %bits");
  }
  line("ld.global.", getName(getPartType(type)), " ", target, ", [%at]");
  if (isComplex(type))
    line("ld.global.", real, " ", target, "_im, [%at+", getByteWidth(type) / 2,
         "]");
}

void DirectWriter::addProduct() {
  std::string multiplyAdd = (resultType == S32 ? "mad.lo." : "fma.rn.") + real;
  line(multiplyAdd, " %sum, %lhs, %rhs, %sum");
  if (!isComplex(resultType))
    return;
  line(multiplyAdd, " %sum_im, %lhs, %rhs_im, %sum_im");
  line(multiplyAdd, " %sum_im, %lhs_im, %rhs, %sum_im");
  line("neg.", real, " %lhs_im, %lhs_im");
  line(multiplyAdd, " %sum, %lhs_im, %rhs_im, %sum");
}

void DirectWriter::addElement(const std::string &array) {
  load("%rhs", array, resultType);
  std::string add = (resultType == S32 ? "add." : "add.rn.") + real;
  line(add, " %sum, %sum, %rhs");
  if (isComplex(resultType))
    line(add, " %sum_im, %sum_im, %rhs_im");
}

/// The oldest chips have no instruction for this.
void DirectWriter::roundToBFloat() {
  line("mov.b32 %bits, %sum");
  line("bfe.u32 %odd, %bits, 16, 1");
  line("add.u32 %bits, %bits, %odd");
  line("add.u32 %bits, %bits, 0x7fff");
  line("shr.u32 %bits, %bits, 16");
  line("setp.nan.f32 %if, %sum, %sum");
  line("selp.b32 %bits, 0x7fff, %bits, %if");
  line("cvt.u16.u32 %half, %bits");
}

std::string DirectWriter::finish(const std::string &array) {
  locate(array, resultType);
  if (resultType == F16)
    line("cvt.rn.f16.f32 %half, %sum");
  if (resultType == BF16)
    roundToBFloat();
  if (getByteWidth(resultType) == 2)
    line("st.global.b16 [%at], %half");
  else
    line("st.global.", real, " [%at], %sum");
  if (isComplex(resultType))
    line("st.global.", real, " [%at+", getByteWidth(resultType) / 2,
         "], %sum_im");
  line("ret");
  text << "}\n";
  return text.str();
}

} // namespace mlir::hlogpu::runtime::cuda
