//===- Serialization.cpp - The .hlogpu file format ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each record lists its fields once, for both the writer and the reader. Any
// change to a list needs a new `executableVersion`, and must keep older files
// readable. docs/compatibility.md describes the result.
//
//===----------------------------------------------------------------------===//

#include "HloGpu/Runtime/Executable.h"
#include <unordered_map>
#include <zlib.h>

#include <concepts>
#include <cstring>
#include <tuple>

namespace mlir::hlogpu::runtime {
namespace {

constexpr std::string_view magic = "\x89HLOGPU\n";

/// Set in the size of a cubin that an earlier kernel has too. The other bits
/// are that kernel's number.
constexpr uint64_t sharedCubin = uint64_t{1} << 63;

/// What follows the magic number.
struct Header {
  uint32_t version = 0;
  uint32_t checksum = 0;
  uint64_t payloadBytes = 0;
};

/// `T` is `Record`, with or without `const`.
template <typename T, typename Record>
concept Is = std::same_as<std::remove_const_t<T>, Record>;

auto getFields(Is<Header> auto &r) {
  return std::tie(r.version, r.checksum, r.payloadBytes);
}
auto getFields(Is<ArrayType> auto &r) {
  return std::tie(r.elementType, r.shape);
}
auto getFields(Is<Buffer> auto &r) {
  return std::tie(r.space, r.index, r.offset, r.size);
}
auto getFields(Is<LaunchStep::Pointer> auto &r) {
  return std::tie(r.position, r.buffer, r.written);
}
auto getFields(Is<LaunchStep> auto &r) {
  return std::tie(r.kernel, r.blocks, r.threads, r.dynamicSharedBytes,
                  r.arguments, r.pointers, r.indirect);
}
auto getFields(Is<CopyStep> auto &r) { return std::tie(r.source, r.target); }
auto getFields(Is<DeviceIdStep> auto &r) {
  return std::tie(r.partition, r.target);
}
auto getFields(Is<CustomCallStep::Argument> auto &r) {
  return std::tie(r.type, r.buffer);
}
auto getFields(Is<CustomCallStep> auto &r) {
  return std::tie(r.target, r.config, r.operands, r.results);
}
auto getFields(Is<CollectiveStep::Transfer> auto &r) {
  return std::tie(r.type, r.source, r.target);
}
auto getFields(Is<CollectiveStep> auto &r) {
  return std::tie(r.kind, r.reduction, r.groups, r.transfers, r.ticket);
}
auto getFields(Is<WaitStep> auto &r) { return std::tie(r.ticket); }
auto getFields(Is<LoopStep> auto &r) {
  return std::tie(r.tripCount, r.condition, r.predicate, r.body);
}
auto getFields(Is<BranchStep> auto &r) {
  return std::tie(r.selector, r.branches);
}
auto getFields(Is<Step> auto &r) {
  return std::tie(r.name, r.action, r.trafficBytes);
}
/// Returns those that follow the name and the cubin.
auto getLaterFields(Is<Kernel> auto &r) {
  return std::tie(r.ptx, r.bitcode, r.registers, r.sharedBytes, r.spillBytes);
}
auto getFields(Is<Output> auto &r) { return std::tie(r.type, r.parameter); }
auto getFields(Is<Executable> auto &r) {
  return std::tie(r.name, r.chip, r.replicas, r.partitions, r.parameters,
                  r.donated, r.results, r.constants, r.arenaBytes,
                  r.workspaceBytes, r.kernels, r.steps);
}

/// Library calls list their own.
auto getFields(auto &r) -> decltype(r.getFields(r)) { return r.getFields(r); }

/// The greatest value of each type that takes one byte and not all its values.
constexpr bool getLast(bool) { return true; }
constexpr auto getLast(ElementType) { return numElementTypes - 1; }
constexpr auto getLast(Buffer::Space) { return Buffer::Space::Arena; }
constexpr auto getLast(CollectiveStep::Kind) {
  return CollectiveStep::Kind::Permute;
}
constexpr auto getLast(CollectiveStep::Reduction) {
  return CollectiveStep::Reduction::Max;
}

template <typename T>
concept Choice = std::is_enum_v<T> || std::same_as<T, bool>;
template <typename T>
concept Record = requires(T &record) { getFields(record); };
template <typename T>
concept Blob =
    std::same_as<T, std::string> || std::same_as<T, std::vector<std::byte>>;
using Action = decltype(Step::action);

class Writer {
public:
  template <typename T>
  void write(const T &value) {
    if constexpr (Record<T>) {
      writeFields(getFields(value));
    } else if constexpr (std::is_scalar_v<T>) {
      append(&value, sizeof(value));
    } else {
      write<uint64_t>(value.size());
      if constexpr (Blob<T>)
        append(value.data(), value.size());
      else
        for (const auto &element : value)
          write(element);
    }
  }

  template <typename T>
  void write(const std::optional<T> &value) {
    write(value.has_value());
    if (value)
      write(*value);
  }

  void write(const std::vector<Kernel> &kernels) {
    write<uint64_t>(kernels.size());
    std::unordered_map<const std::string *, uint64_t> owners;
    for (uint64_t i = 0; i < kernels.size(); ++i) {
      const Kernel &kernel = kernels[i];
      write(kernel.name);
      uint64_t owner = owners.try_emplace(kernel.cubin.get(), i).first->second;
      if (!kernel.cubin)
        write<uint64_t>(0);
      else if (owner == i)
        write(*kernel.cubin);
      else
        write(sharedCubin | owner);
      writeFields(getLaterFields(kernel));
    }
  }

  void write(const Action &action) {
    write<uint8_t>(action.index());
    std::visit([&](const auto &chosen) { write(chosen); }, action);
  }

  void write(const LibraryStep &step) {
    std::visit(
        [&](const auto &call) {
          write(std::string(call.name));
          write(call);
        },
        step);
  }

  std::string bytes;

private:
  void writeFields(auto tied) {
    std::apply([&](const auto &...fields) { (write(fields), ...); }, tied);
  }

  void append(const void *data, size_t size) {
    bytes += std::string_view(static_cast<const char *>(data), size);
  }
};

/// After its first failure, a reader reads nothing more.
class Reader {
public:
  explicit Reader(std::string_view bytes) : rest(bytes) {}

  template <typename T>
  void read(T &value) {
    if constexpr (Record<T>) {
      readFields(getFields(value));
    } else if constexpr (Choice<T>) {
      value = static_cast<T>(readChoice(static_cast<uint8_t>(getLast(T()))));
    } else if constexpr (std::is_scalar_v<T>) {
      take(sizeof(value)).copy(reinterpret_cast<char *>(&value), sizeof(value));
    } else {
      readSequence(value);
    }
  }

  template <typename T>
  void read(std::optional<T> &value) {
    if (readChoice(1))
      read(value.emplace());
  }

  void read(std::vector<Kernel> &kernels) {
    uint64_t count = 0;
    for (read(count); count > 0 && status.ok(); --count) {
      Kernel kernel;
      uint64_t size = 0;
      readFields(std::tie(kernel.name, size));
      if (version > 3 && size >= sharedCubin &&
          size - sharedCubin < kernels.size())
        kernel.cubin = kernels[size - sharedCubin].cubin;
      else if (size > 0)
        kernel.cubin = std::make_shared<std::string>(take(size));
      if (version > 1)
        readFields(getLaterFields(kernel));
      else
        readFields(std::tie(kernel.bitcode, kernel.registers,
                            kernel.sharedBytes, kernel.spillBytes));
      kernels.push_back(std::move(kernel));
    }
  }

  void read(Step &step) {
    if (version > 1)
      return readFields(getFields(step));
    readFields(std::tie(step.name, step.action));
  }

  void read(MatmulCall &call) {
    if (version > 3)
      return readFields(getFields(call));
    readFields(std::tie(call.batch, call.m, call.n, call.k, call.operandType,
                        call.resultType, call.lhs, call.rhs, call.result,
                        call.bias, call.addend, call.allowTf32));
    if (version == 3)
      readFields(std::tie(call.rhsType, call.scale, call.activation));
  }

  void read(Action &action) {
    if (depth > maxStepDepth)
      return fail("loops and branches nest too deeply");
    ++depth;
    if (version == 1) {
      readVersion1(action);
    } else {
      select(action, readChoice(std::variant_size_v<Action> - 1));
      readChosen(action);
    }
    --depth;
  }

  void read(LibraryStep &step) {
    std::string name;
    read(name);
    for (size_t kind = 0; kind < std::variant_size_v<LibraryStep>; ++kind) {
      select(step, kind);
      if (std::visit([](const auto &call) { return call.name; }, step) == name)
        return readChosen(step);
    }
    fail(
        "it calls a library routine that this build lacks; use a newer HloGpu");
  }

  std::string_view rest;
  Status status;
  /// That of the records.
  uint32_t version = executableVersion;

private:
  /// Makes `choice` hold its alternative number `kind`.
  template <typename Variant>
  static void select(Variant &choice, size_t kind) {
    [&]<size_t... Kinds>(std::index_sequence<Kinds...>) {
      ((kind == Kinds ? void(choice.template emplace<Kinds>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<Variant>>());
  }

  void readChosen(auto &choice) {
    std::visit([&](auto &chosen) { read(chosen); }, choice);
  }

  /// Version 1 numbered its four library calls among the other steps.
  void readVersion1(Action &action) {
    constexpr size_t firstCall = 3, numCalls = 4, lastKind = 11;
    size_t kind = readChoice(lastKind);
    if (kind >= firstCall && kind < firstCall + numCalls) {
      select(action.emplace<LibraryStep>(), kind - firstCall);
      return readChosen(std::get<LibraryStep>(action));
    }
    select(action, kind < firstCall ? kind : kind - (numCalls - 1));
    readChosen(action);
  }

  void readFields(auto tied) {
    std::apply([&](auto &...fields) { (read(fields), ...); }, tied);
  }

  void fail(const char *reason) {
    if (status.ok())
      status = Status::error(reason);
    rest = {};
  }

  std::string_view take(uint64_t size) {
    if (size > rest.size())
      fail("a record runs past the end");
    std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }

  uint8_t readChoice(uint8_t last) {
    uint8_t choice = 0;
    read(choice);
    if (choice <= last)
      return choice;
    fail("an enumerator is out of range");
    return 0;
  }

  /// Allocates only for what is really there, whatever the count claims.
  template <typename T>
  void readSequence(T &sequence) {
    uint64_t count = 0;
    read(count);
    if constexpr (Blob<T>) {
      std::string_view taken = take(count);
      sequence.resize(taken.size());
      taken.copy(reinterpret_cast<char *>(sequence.data()), taken.size());
    } else {
      for (; count > 0 && status.ok(); --count)
        read(sequence.emplace_back());
    }
  }

  unsigned depth = 0;
};

uint32_t computeChecksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef *>(bytes.data()),
                 bytes.size());
}

/// Checks the header, and returns a reader of what follows it.
Result<Reader> openPayload(std::string_view bytes) {
  if (!isExecutable(bytes))
    return Status::error("not a .hlogpu executable");
  Reader reader(bytes.substr(magic.size()));
  Header header;
  reader.read(header);
  if (header.version > executableVersion)
    return Status::error("the executable has format version ", header.version,
                         ", but this build reads versions up to ",
                         executableVersion, "; use a newer HloGpu");
  if (!reader.status.ok() || reader.rest.size() < header.payloadBytes)
    return Status::error("the executable is truncated");
  if (header.version == 0 || reader.rest.size() > header.payloadBytes ||
      computeChecksum(reader.rest) != header.checksum)
    return Status::error("the executable is corrupt: it does not match its "
                         "checksum");
  reader.version = header.version;
  return reader;
}

} // namespace

bool isExecutable(std::string_view bytes) { return bytes.starts_with(magic); }

std::string serialize(const Executable &executable) {
  Writer payload, header;
  payload.write(executable);
  header.write(Header{executableVersion, computeChecksum(payload.bytes),
                      payload.bytes.size()});
  return std::string(magic) + header.bytes + payload.bytes;
}

Result<Executable> deserialize(std::string_view bytes) {
  HLOGPU_TRY_VALUE(reader, openPayload(bytes));
  Executable executable;
  reader.read(executable);
  HLOGPU_TRY(reader.status.within("malformed executable"));
  if (!reader.rest.empty())
    return Status::error("malformed executable: bytes follow the last step");
  HLOGPU_TRY(validate(executable));
  return executable;
}

} // namespace mlir::hlogpu::runtime
