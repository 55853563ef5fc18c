#include "toolchain/program/source_build.h"

#include <algorithm>
#include <array>
#include <future>
#include <map>

#include "base/text.h"
#include "machine/launch.h"
#include "toolchain/compile_errors.h"
#include "toolchain/compiler.h"
#include "toolchain/device/refusals.h"
#include "toolchain/dialect.h"
#include "toolchain/fallbacks.h"
#include "toolchain/hooks.h"
#include "toolchain/other_compiler.h"
#include "toolchain/program/instance_calls.h"
#include "toolchain/program/joined_object.h"
#include "toolchain/program/kernel_type.h"
#include "toolchain/program/launch_stubs.h"
#include "toolchain/program/program_flags.h"
#include "toolchain/variable_checks.h"

namespace belay::toolchain {
namespace {

// A real sanitizer needs the compiler's calls for itself.
bool takes_hooks(const CompilerArguments& arguments) { return !has_option(compiler_command(arguments), "-fsanitize="); }

Command checking_flags(const CompilerArguments& arguments, Side side) {
  // Some of CANN's examples set a variable of the host only under __NPU_ARCH__, and rely on its being 0.
  const UnsetVariables unset = side == Side::kHost ? UnsetVariables::kZero : UnsetVariables::kLoud;
  Command flags = concatenated({hook_flags(arguments.compiler), first_accepted(arguments.compiler, array_flags(true))});
  if (!has_option(arguments.flags, "-ftrivial-auto-var-init"))
    append(flags, first_accepted(arguments.compiler, variable_flags(unset)));
  return flags;
}

// Their code has to be inlined for all its accesses to be seen, which takes some optimisation.
bool has_threads(const ProgramSource& source) {
  return project::has_any_word(source.authors_tokens(), {"threadIdx", "GetThreadIdx", "cooperative_groups"});
}

// The __aicore__ functions that a source declares, and leaves for another to define.
std::set<std::string> declared_device_functions(TokenSpan tokens) {
  std::set<std::string> names;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].text != "__aicore__") continue;
    while (i < tokens.size() && tokens[i].text != "(") ++i;
    if (spells(tokens, closing_bracket(tokens, i) + 1, ";")) names.emplace(tokens[i - 1].text);
  }
  return names;
}

std::string_view name_of(Side side) { return side == Side::kHost ? "host" : side == Side::kCube ? "cube" : "vector"; }

bool names_device_macro(const std::string& file) {
  const Result<std::string> text = read_file(file);
  return text && std::ranges::any_of(std::array{"__NPU_ARCH__", "__CCE_AICORE__", "__DAV_"},
                                     [&](const char* macro) { return text->find(macro) != std::string::npos; });
}

class SourceBuild {
 public:
  using enum SourceOutcome;

  SourceBuild(CompilerArguments arguments, const CompilerArguments::Input& input, fs::path scratch, std::string product,
              const BuildListener& listener)
      : arguments_(std::move(arguments)),
        input_(input),
        scratch_(std::move(scratch)),
        product_(std::move(product)),
        listener_(listener) {}

  bool is_for_refusals = false;

  // All sides fall back together, since they share the layout of a kernel's arguments.
  Result<SourceOutcome> build() {
    for (;; messages_.clear(), sources_.clear(), has_tried_host_ = false) {
      auto outcome = try_build();
      const bool has_assertions = std::ranges::any_of(sources_, [](const auto& side) {
        return project::has_word(side.second.authors_tokens(), "warn_of_assertion");
      });
      if (outcome && *outcome == kRefused && fallbacks_.give_way(messages_, has_assertions)) continue;
      if (outcome && *outcome == kRefused && turns_to_clang()) continue;
      if (outcome && *outcome == kRefused && gccs_errors_) messages_ = fewer_errors(*gccs_errors_, messages_);
      if (!messages_.empty()) listener_.on_messages(explain_compile_errors(messages_));
      if (outcome && *outcome != kRefused && !fallbacks_.unchecked().empty())
        listener_.on_messages(fmt::format("{}: note: not checked: {}", input_.path, fallbacks_.unchecked()));
      if (!outcome || *outcome == kRefused || BELAY_TRY(listener_.on_source(authors_files(), refusals_)))
        return outcome;
      if (std::error_code ignored; fs::is_regular_file(product_, ignored) && arguments_.stage != Stage::kSyntax)
        fs::remove(product_, ignored);
      return kRefused;
    }
  }

 private:
  bool turns_to_clang() {
    const std::optional<Command> clang = is_for_refusals ? std::nullopt : clang_to_try(arguments_.compiler, messages_);
    if (!clang) return false;
    arguments_.compiler = *clang;
    gccs_errors_ = messages_;
    fallbacks_ = {};
    return true;
  }

  std::vector<std::string> authors_files() const {
    std::vector<std::string> files{input_.path};
    for (const auto& [side, source] : sources_) {
      for (const std::string& header : source.authors_files()) add_once(files, header);
    }
    return files;
  }

  Result<SourceOutcome> try_build() {
    const process::Finished preprocessed = BELAY_TRY(preprocess(Side::kVector));
    if (BELAY_TRY(is_for_host_alone())) return kPlain;
    if (!report(preprocessed)) return kRefused;
    declared_ = BELAY_TRY(declarations_in(source(Side::kVector)));

    // The cube side's text can hold what decides an untyped kernel's cores, and so whether that side is needed.
    const bool has_untyped = std::ranges::any_of(declared_, [](const auto& each) { return !each.default_type; });
    if (may_have_cube_side() && (has_untyped || needs_cube_side())) {
      if (!report(BELAY_TRY(preprocess(Side::kCube)))) return kRefused;
      if (source(Side::kCube).kernels().size() == declared_.size())
        declared_ = BELAY_TRY(declarations_in(source(Side::kCube), declared_));
    }
    hides_cube_ = sources_.contains(Side::kCube) && may_hide_cube(source(Side::kCube), declared_);
    sides_ = BELAY_TRY(needs_host_side()) ? std::vector{Side::kHost, Side::kVector} : std::vector{Side::kHostAndVector};
    if (may_have_cube_side() && needs_cube_side()) sides_.push_back(Side::kCube);

    if (!BELAY_TRY(compile_sides())) return kRefused;
    if (sides_.size() > 1) BELAY_TRY(join());
    return kBuilt;
  }

  struct Compiled {
    process::Finished finished;
    std::vector<Finding> refusals;
  };

  std::string file(Side side, std::string_view extension) const {
    return fmt::format("{}.{}.{}", scratch_.string(), name_of(side), extension);
  }

  const ProgramSource& source(Side side) const {
    return sources_.at(side == Side::kHostAndVector ? Side::kVector : side);
  }

  bool is_cpu_debug() const {
    return std::ranges::any_of(source(Side::kVector).kernels(), &ProgramKernel::is_cpu_debug);
  }

  bool may_have_cube_side() const {
    return arguments_.soc->core().separate_vector_cores && arguments_.stage >= Stage::kObject;
  }

  // A kernel may also name UB, as CATLASS's all do, and have nothing for its vector cores to do.
  bool follows_calls() const {
    const auto looks_mixed = [](const kernel::Declarations& each) {
      return !each.default_type && each.type() == isa::KernelType::kMix1To2;
    };
    return hides_cube_ || (!arguments_.links_device_code && std::ranges::any_of(declared_, looks_mixed));
  }

  // In the CPU debugging mode, SetKernelMode chooses the cores as the program runs.
  bool needs_cube_side() const {
    const bool may_choose = is_cpu_debug() && !has_option(arguments_.preprocessor_flags, "-DBELAY_KEEPS_MODE");
    return arguments_.links_device_code || hides_cube_ || may_choose ||
           std::ranges::any_of(
               declared_, [&](const auto& each) { return machine::core_mix(each.type(), *arguments_.soc).cube != 0; });
  }

  // Null if the host sees what the device does, or cannot preprocess the source.
  Result<const ProgramSource*> hosts_source() {
    const auto vector_side = sources_.find(Side::kVector);
    const bool may_differ = vector_side == sources_.end() || names_device_macro(input_.path) ||
                            std::ranges::any_of(vector_side->second.authors_files(), names_device_macro);
    if (may_differ && !std::exchange(has_tried_host_, true)) BELAY_TRY(preprocess(Side::kHost));
    return sources_.contains(Side::kHost) ? &source(Side::kHost) : nullptr;
  }

  // A host file may include a header that keeps its device code under #ifdef __CCE_AICORE__.
  Result<bool> is_for_host_alone() {
    if (input_.kind != CompilerArguments::Input::Kind::kCpp) return false;
    if (sources_.contains(Side::kVector)) {
      if (source(Side::kVector).is_plain()) return true;
      if (!source(Side::kVector).kernels().empty() || arguments_.links_device_code) return false;
    }
    const ProgramSource* host = BELAY_TRY(hosts_source());
    return host != nullptr && host->is_plain();
  }

  // Under -dc, other sources call the vector side's functions by their own names.
  Result<bool> needs_host_side() {
    if (arguments_.stage < Stage::kObject || arguments_.links_device_code || is_cpu_debug()) return false;
    const ProgramSource* host = BELAY_TRY(hosts_source());
    const ProgramSource& device = source(Side::kVector);
    return host != nullptr && host->hosts_words() != device.hosts_words() &&
           std::ranges::equal(host->kernels(), device.kernels(), {}, &ProgramKernel::name, &ProgramKernel::name);
  }

  bool report(const process::Finished& finished) {
    messages_ += finished.output;
    return finished.status == 0;
  }

  Result<process::Finished> preprocess(Side side) {
    Command command = compiler_command(arguments_);
    std::erase_if(command, [](const std::string& word) { return word == "-S" || word == "-fsyntax-only"; });
    append(command, preprocessor_flags(arguments_, side));
    const Command dependencies = side == Side::kCube ? Command{} : dependency_flags(arguments_, product_);
    append(command, dependencies);
    if (side == Side::kHost && !dependencies.empty()) append(command, {"-MF", file(side, "d")});
    if (side != Side::kVector) command.emplace_back("-w");
    if (takes_hooks(arguments_)) append(command, hook_macros());
    append(command, fallbacks_.flags());
    if (!has_option(arguments_.preprocessor_flags, "-D__CCE_KT_TEST__")) command.emplace_back("-D__CCE__=1");
    append(command, {"-DBELAY_PROGRAM", "-include", "basic_api/program_kernel.h", "-E", "-x", "c++", input_.path, "-o",
                     file(side, "i")});
    process::Finished finished = BELAY_TRY(process::run_program(command));
    if (finished.status == 0)
      sources_.try_emplace(side, without_dialect(BELAY_TRY(read_file(file(side, "i"))), {"__aicore__", "__host__"},
                                                 fallbacks_.mixed_choices()));
    return finished;
  }

  Result<bool> compile_sides() {
    const auto start = [&](Side side) {
      return std::async(std::launch::async, [this, side] { return compile(side); });
    };
    std::vector<Finding> refusals;
    for (auto& compilation : mapped(sides_, start)) {
      const Compiled compiled = BELAY_TRY(compilation.get());
      if (!report(compiled.finished)) return false;
      for (const Finding& refusal : compiled.refusals) add_once(refusals, refusal);
    }
    if (is_clang(arguments_.compiler) && listener_.wants_refusals) refusals = refusals_by_gcc();
    // CANN builds that mode with the host's compiler, and authors keep host code for it under #ifdef.
    for (Finding& refusal : refusals) refusal.severity = is_cpu_debug() ? Severity::kWarning : refusal.severity;
    refusals_ = std::move(refusals);
    return true;
  }

  // GCC cannot take what Clang has preprocessed, so it starts from the source.
  std::vector<Finding> refusals_by_gcc() const {
    CompilerArguments for_gcc = arguments_;
    for_gcc.compiler = {"g++"};
    for_gcc.stage = Stage::kObject;
    for_gcc.dependency_flags.clear();
    std::erase_if(for_gcc.flags, [](const std::string& flag) { return !flag.starts_with("-std="); });
    std::vector<Finding> found{device::unchecked_warning()};
    if (is_clang(for_gcc.compiler) || gccs_errors_) return found;
    const BuildListener listener{[](std::string_view /*messages*/) {},
                                 [&](const std::vector<std::string>& /*files*/, const std::vector<Finding>& refusals) {
                                   found = refusals;
                                   return true;
                                 }};
    const std::string stem = scratch_.string() + ".gcc";
    SourceBuild again(for_gcc, input_, stem, stem + ".o", listener);
    again.is_for_refusals = true;
    static_cast<void>(again.build());
    return found;
  }

  Result<Compiled> compile(Side side) const {
    const bool has_host = side == sides_[0];
    // Only the host's calls use these.
    const auto declared = has_host ? declared_ : std::vector<kernel::Declarations>(source(side).kernels().size());
    const std::string stubs = !has_host || arguments_.launch_header_directory.empty()
                                  ? ""
                                  : BELAY_TRY(write_launch_stubs(source(side), arguments_.launch_header_directory));
    const size_t unit =
        std::hash<std::string>()(fmt::format("{} {} {}", fs::absolute(input_.path).string(), arguments_.soc->name,
                                             fmt::join(arguments_.preprocessor_flags, " ")));
    BELAY_TRY(write_file(
        file(side, "ii"),
        {source(side).to_standard_cpp(declared, arguments_.auto_sync, arguments_.soc->name, unit, side), stubs}));

    const device::Compilation checked{*arguments_.soc,
                                      arguments_.compiler,
                                      ".",
                                      fs::absolute(file(side, "ssa")),
                                      file(side, "ii"),
                                      has_option(arguments_.preprocessor_flags, kSimtMacro)};
    Command command = compiler_command(arguments_);
    if (takes_hooks(arguments_)) append(command, checking_flags(arguments_, side));
    if (has_threads(source(side)) && !has_option(command, "-O")) command.emplace_back("-Og");
    // Symbols can be renamed only in real object code.
    if (sides_.size() > 1) command.emplace_back("-fno-lto");
    if (follows_calls()) append(command, {"-ffunction-sections", "-fdata-sections"});
    // The vector side's build gives the warnings.
    append(command, side == Side::kHost || !listener_.wants_refusals ? Command{"-w"} : checked.flags());
    if (side == Side::kCube) command.emplace_back("-w");
    // With that flag, GCC would stop before it writes the listing.
    std::erase(command, "-fsyntax-only");
    append(command, {arguments_.stage >= Stage::kObject ? "-c" : "-S", file(side, "ii"), "-o",
                     sides_.size() > 1 || arguments_.stage == Stage::kSyntax ? file(side, "o") : product_});
    Compiled compiled{BELAY_TRY(process::run_program(command))};
    if (compiled.finished.status == 0 && side != Side::kHost && !is_clang(arguments_.compiler) &&
        listener_.wants_refusals)
      compiled.refusals = checked.refusals(source(side).authors_files());
    if (compiled.finished.status == 0 && follows_calls()) BELAY_TRY(mark_instance_calls(file(side, "o")));
    return compiled;
  }

  Status join() const {
    for (const Side side : std::span(sides_).subspan(1)) {
      BELAY_TRY(set_side_apart(file(side, "o"), name_of(side),
                               arguments_.links_device_code ? declared_device_functions(source(side).authors_tokens())
                                                            : std::set<std::string>{}));
    }
    if (const auto hosts_rule = read_file(file(Side::kHost, "d"))) BELAY_TRY(add_rule(*hosts_rule));
    return join_sides(arguments_.compiler, mapped(sides_, [&](Side side) { return file(side, "o"); }), product_);
  }

  // To the file of dependencies, since the host may include headers of its own.
  Status add_rule(std::string_view rule) const {
    const Command flags = dependency_flags(arguments_, product_);
    const auto option = std::ranges::find_if(flags, [](const std::string& word) { return word.starts_with("-MF"); });
    const std::string path = *option == "-MF" ? *(option + 1) : option->substr(3);
    const std::string devices_rule = BELAY_TRY(read_file(path));
    return write_file(path, {devices_rule, rule});
  }

  CompilerArguments arguments_;
  const CompilerArguments::Input& input_;
  fs::path scratch_;
  std::string product_;
  const BuildListener& listener_;
  std::map<Side, ProgramSource> sources_;  // those that have been preprocessed
  bool has_tried_host_ = false;
  std::vector<kernel::Declarations> declared_;
  std::vector<Side> sides_;  // to compile; the first has the host's code
  bool hides_cube_ = false;
  Fallbacks fallbacks_;
  std::optional<std::string> gccs_errors_;  // once Clang has taken over
  std::string messages_;                    // of the latest try
  std::vector<Finding> refusals_;
};

}  // namespace

Result<SourceOutcome> build_ascend_source(const CompilerArguments& arguments, const CompilerArguments::Input& input,
                                          const fs::path& scratch, const std::string& product,
                                          const BuildListener& listener) {
  return SourceBuild(arguments, input, scratch, product, listener).build();
}

}  // namespace belay::toolchain
