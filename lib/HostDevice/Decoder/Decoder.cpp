//===- Decoder.cpp - The modifiers and operands of an instruction ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Decoder.h"

#include "../Instructions/Instructions.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir::hlogpu::runtime;
using namespace mlir::hlogpu::runtime::host;
using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;
using ptx::Operand;
using ptx::Space;
using ptx::Type;

/// Stands in for the operands that an instruction lacks.
static const Operand kPlaceholders[16];

Decoder::Decoder(Builder &builder, Symbols &symbols,
                 const ptx::Function &function,
                 const ptx::Instruction &instruction)
    : builder(builder), symbols(symbols), function(function),
      instruction(instruction) {
  StringRef rest;
  std::tie(name, rest) = instruction.opcode.split('.');
  rest.split(modifiers, '.', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
}

void Decoder::fail(const Status &fault) {
  if (failure.ok())
    failure = ptx::atLine(instruction.line, fault);
}

void Decoder::refuse() {
  fail(Status::error("the host device cannot run '", instruction.opcode.str(),
                     "'"));
}

Status Decoder::finish() {
  if (!modifiers.empty() || operandsTaken < getNumOperands())
    refuse();
  return failure;
}

//===----------------------------------------------------------------------===//
// Modifiers
//===----------------------------------------------------------------------===//

/// Removes the first of `modifiers` that `parse` knows, and returns its value.
template <typename Parser>
static auto takeFirst(llvm::SmallVectorImpl<StringRef> &modifiers, Parser parse)
    -> decltype(parse("")) {
  for (StringRef &modifier : modifiers) {
    if (auto parsed = parse(modifier)) {
      modifiers.erase(&modifier);
      return parsed;
    }
  }
  return std::nullopt;
}

std::optional<Type> Decoder::peekType() const {
  auto rest = modifiers;
  return takeFirst(rest, ptx::parseType);
}

bool Decoder::take(StringRef modifier) {
  return takeOneOf(modifier).has_value();
}

std::optional<unsigned> Decoder::takeOneOf(ArrayRef<StringRef> choices) {
  return takeFirst(modifiers, [&](StringRef modifier) {
    const StringRef *found = llvm::find(choices, modifier);
    return found == choices.end()
               ? std::nullopt
               : std::optional<unsigned>(found - choices.begin());
  });
}

std::optional<Space> Decoder::takeSpace() {
  return takeFirst(modifiers, ptx::parseSpace);
}

void Decoder::ignore(llvm::function_ref<bool(StringRef)> isHint) {
  llvm::erase_if(modifiers, isHint);
}

unsigned Decoder::expectOneOf(ArrayRef<StringRef> choices) {
  std::optional<unsigned> choice = takeOneOf(choices);
  if (!choice)
    refuse();
  return choice.value_or(0);
}

Type Decoder::takeType() {
  std::optional<Type> type = takeFirst(modifiers, ptx::parseType);
  if (!type)
    refuse();
  return type.value_or(Type());
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

const Operand &Decoder::getOperand(unsigned index) {
  operandsTaken = std::max<size_t>(operandsTaken, index + 1);
  if (index < getNumOperands())
    return instruction.operands[index];
  refuse();
  return kPlaceholders[0];
}

ArrayRef<Operand> Decoder::getElements(unsigned index, unsigned count) {
  const Operand &operand = getOperand(index);
  ArrayRef<Operand> elements = operand.kind == Operand::Kind::List
                                   ? ArrayRef(operand.elements)
                                   : ArrayRef(operand);
  if (elements.size() == count)
    return elements;
  refuse();
  return ArrayRef(kPlaceholders).take_front(count);
}

uint64_t Decoder::getImmediate(unsigned index) {
  const Operand &operand = getOperand(index);
  if (operand.kind != Operand::Kind::Integer)
    refuse();
  return operand.value;
}

std::optional<Symbol> Decoder::findSymbol(StringRef symbol) {
  std::optional<Symbol> found =
      symbols.find(function, instruction.scope, symbol);
  if (!found)
    fail(Status::error("the host device has no register or variable '",
                       symbol.str(), "'"));
  return found;
}

/// Returns the register or the address that `operand` names, less its offset.
Register Decoder::readName(const Operand &operand, bool isWide) {
  std::optional<Register> value = readSpecialRegister(builder, operand.name);
  if (!value) {
    std::optional<Symbol> symbol = findSymbol(operand.name);
    value = symbol ? symbol->value : builder.getConstant(0);
  }
  return value->isWide == isWide ? *value
                                 : builder.resize(*value, kU32, isWide);
}

/// Returns the bits of a literal. A float takes the instruction's precision.
static uint64_t getLiteral(const Operand &operand, Type type) {
  if (type.kind == Type::Predicate)
    return operand.value != 0;
  if (operand.kind == Operand::Kind::Double && type == kF32)
    return std::bit_cast<uint32_t>(float(fromBits<double>(operand.value)));
  if (operand.kind == Operand::Kind::Single && type == kF64)
    return toBits<double>(fromBits<float>(operand.value));
  return operand.value;
}

Register Decoder::read(const Operand &operand, Type type) {
  bool isWide = type.getTotalBits() == 64;
  if (operand.kind == Operand::Kind::Address ||
      operand.kind == Operand::Kind::List)
    refuse();
  if (operand.kind != Operand::Kind::Name)
    return builder.getConstant(getLiteral(operand, type), isWide);

  Register value = readName(operand, isWide);
  if (operand.isNegated)
    value = builder.apply(onBits(type, []<typename T>(T x) { return x ^ 1; }),
                          value);
  if (operand.value != 0)
    value =
        builder.apply(onBits(type, []<typename T>(T x, T y) { return x + y; }),
                      {value, builder.getConstant(operand.value, isWide)});
  return value;
}

SmallVector<Register> Decoder::readElements(unsigned index, unsigned count,
                                            Type type) {
  SmallVector<Register> values;
  for (const Operand &element : getElements(index, count))
    values.push_back(read(element, type));
  return values;
}

Address Decoder::readAddress(unsigned index, std::optional<Space> space) {
  const Operand &operand = getOperand(index);
  if (operand.kind != Operand::Kind::Address || operand.name.empty() ||
      space == Space::Register)
    refuse();
  std::optional<Symbol> symbol = findSymbol(operand.name);
  if (symbol && symbol->space != Space::Register)
    space = symbol->space;
  return {readName(operand, /*isWide=*/true), operand.value,
          space.value_or(Space::Generic)};
}

void Decoder::write(const Operand &operand, Type type, Register value) {
  if (operand.name == "_")
    return;
  std::optional<Symbol> symbol = findSymbol(operand.name);
  if (!symbol || symbol->space != Space::Register ||
      operand.kind != Operand::Kind::Name)
    return refuse();
  // A register may be wider than the type of a load or a conversion.
  if (symbol->variable->type.getTotalBits() > type.getTotalBits() ||
      symbol->value.isWide != value.isWide)
    value = builder.resize(value, type, symbol->value.isWide);
  builder.assign(symbol->value, value);
}

void Decoder::writeElements(unsigned index, Type type,
                            ArrayRef<Register> values) {
  for (auto [element, value] :
       llvm::zip_equal(getElements(index, values.size()), values))
    write(element, type, value);
}

void Decoder::compute(Type result, ArrayRef<Type> sources,
                      LaneFunction function) {
  SmallVector<Register> values;
  for (auto [index, type] : llvm::enumerate(sources))
    values.push_back(read(1 + index, type));
  write(0, result, builder.apply(function, values));
}

void Decoder::buildElements(Type type, unsigned count, ElementBuilder build) {
  unsigned width = type.isPair ? 2 : 1;
  SmallVector<SmallVector<Register>, 2> elements(width);
  for (unsigned index = 1; index <= count; ++index)
    for (auto [sources, part] :
         llvm::zip_equal(elements, builder.unpack(read(index, type),
                                                  type.getTotalBits(), width)))
      sources.push_back(part);
  SmallVector<Register, 2> results;
  for (ArrayRef<Register> sources : elements)
    results.push_back(build(sources));
  write(0, type, builder.pack(results, type.getTotalBits()));
}

void Decoder::computeElements(Type type, unsigned count,
                              LaneFunction function) {
  buildElements(type, count, [&](ArrayRef<Register> sources) {
    return builder.apply(function, sources);
  });
}
