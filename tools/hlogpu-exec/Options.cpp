//===- Options.cpp - The command line of hlogpu-exec ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Options.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <variant>

namespace mlir::hlogpu::runtime {
namespace {

struct Flag {
  std::string_view name;
  /// Empty for a flag that takes no value.
  std::string_view valueName;
  std::variant<bool ExecOptions::*, uint64_t ExecOptions::*,
               Criterion ExecOptions::*, std::string ExecOptions::*,
               std::vector<std::string> ExecOptions::*>
      member;
  std::string_view help;
};

constexpr Flag flags[] = {
    {"--input", "FILE", &ExecOptions::inputs,
     "The next parameter, as .npy or .npz[:NAME] (default: seeded)"},
    {"--seed", "N", &ExecOptions::seed, "The seed of those inputs (default 0)"},
    {"--output-dir", "DIR", &ExecOptions::outputDirectory,
     "Write the results as DIR/0.npy, DIR/1.npy, ..."},
    {"--expect", "FILE", &ExecOptions::expected,
     "What the next result must be, as .npy or .npz[:NAME]"},
    {"--tolerance", "RULE", &ExecOptions::tolerance,
     "exact, close (default), or a bound on the relative 2-norm"},
    {"--runs", "N", &ExecOptions::runs,
     "Runs before the timing, each on new addresses (default 1)"},
    {"--custom-calls", "FILE", &ExecOptions::libraries,
     "A shared library with custom call targets"},
    {"--warm-ups", "N", &ExecOptions::warmUps,
     "Untimed warm-up runs (default 3)"},
    {"--repeats", "N", &ExecOptions::repeats,
     "Timed runs (default 20; 0 for no timing)"},
    {"--report", "FILE", &ExecOptions::report, "Write the timing as JSON"},
    {"--list-gpus", "", &ExecOptions::listGpus,
     "List the GPUs and their chips"},
    {"--list-libraries", "", &ExecOptions::listLibraries,
     "List where NVIDIA's libraries are found"},
    {"--batch", "", &ExecOptions::batch,
     "Take many commands from standard input"},
    {"--help", "", &ExecOptions::showHelp, "Show this text"},
    {"--version", "", &ExecOptions::showVersion, "Show the version"}};

Status assign(bool &option, std::string_view) {
  option = true;
  return {};
}

template <typename Number>
bool parseNumber(std::string_view text, Number &number) {
  const char *end = text.data() + text.size();
  auto read = std::from_chars(text.data(), end, number);
  return read.ec == std::errc() && read.ptr == end;
}

Status assign(uint64_t &option, std::string_view text) {
  if (!parseNumber(text, option))
    return Status::error("'", text, "' is not a count");
  return {};
}

Status assign(Criterion &option, std::string_view text) {
  if (text == "exact" || text == "close") {
    option = text == "exact" ? Tolerance::Exact : Tolerance::Close;
    return {};
  }
  double limit = 0;
  if (!parseNumber(text, limit) || !std::isfinite(limit) || limit < 0)
    return Status::error("'", text,
                         "' is neither 'exact', 'close' nor a bound");
  option = NormTolerance{limit};
  return {};
}

Status assign(std::string &option, std::string_view text) {
  option = text;
  return {};
}

Status assign(std::vector<std::string> &option, std::string_view text) {
  option.emplace_back(text);
  return {};
}

} // namespace

Result<ExecOptions> ExecOptions::parse(std::span<const std::string> arguments) {
  ExecOptions options;
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string_view argument = arguments[i];
    if (argument == "-" || !argument.starts_with('-')) {
      if (!std::exchange(options.executable, argument).empty())
        return Status::error("more than one executable is given");
      continue;
    }
    size_t equals = argument.find('=');
    std::string_view name = argument.substr(0, equals), value;
    const Flag *flag = std::ranges::find(flags, name, &Flag::name);
    if (flag == std::end(flags))
      return Status::error("unknown option '", name, "'; see --help");
    if (equals != std::string_view::npos)
      value = argument.substr(equals + 1);
    else if (!flag->valueName.empty() && i + 1 < arguments.size())
      value = arguments[++i];
    if (value.empty() != flag->valueName.empty())
      return Status::error(name, value.empty() ? " needs a" : " takes no",
                           " value");
    HLOGPU_TRY(
        std::visit([&](auto member) { return assign(options.*member, value); },
                   flag->member)
            .within(name));
  }
  if (!options.report.empty() && options.repeats == 0)
    return Status::error("--report needs at least one repeat");
  if (options.runs == 0)
    return Status::error("--runs must be positive");
  if (options.batch && arguments.size() > 1)
    return Status::error(
        "--batch takes all other arguments from standard input");
  return options;
}

std::string ExecOptions::getHelp() {
  std::ostringstream text;
  text << "Runs and times a compiled program on CUDA.\n\n"
          "Usage: hlogpu-exec EXECUTABLE [options]\n\n"
          "EXECUTABLE is a .hlogpu file, or - for standard input. If it is for "
          "several\ndevices, every array has a leading device axis.\n\n";
  for (const Flag &flag : flags)
    text << "  " << std::left << std::setw(21)
         << std::string(flag.name) + " " + std::string(flag.valueName)
         << flag.help << '\n';
  return text.str();
}

} // namespace mlir::hlogpu::runtime
