#include "toolchain/program/program_build.h"

#include <algorithm>
#include <future>

#include "base/installation.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "machine/launch.h"
#include "toolchain/compile_errors.h"
#include "toolchain/compiler.h"
#include "toolchain/fallbacks.h"
#include "toolchain/hooks.h"
#include "toolchain/missing_names.h"
#include "toolchain/program/cube_object.h"
#include "toolchain/program/kernel_type.h"
#include "toolchain/program/launch_stubs.h"
#include "toolchain/variable_checks.h"

namespace belay::toolchain {
namespace {

using Input = CompilerArguments::Input;

Command compiler_command(const CompilerArguments& arguments) {
  // -g1 gives the lines of crashes and hangs.
  return concatenated(
      {arguments.compiler, language_flags(), {"-fwrapv", "-Wno-unknown-pragmas", "-g1"}, arguments.flags});
}

Command preprocessor_flags(const CompilerArguments& arguments, bool cube_side) {
  Command flags =
      concatenated({arguments.preprocessor_flags, include_flags(), arch::kernel_macros(*arguments.soc, cube_side)});
  // Only when asked for, so that a library built for no SoC leaves its program's choice alone.
  if (arguments.is_soc_chosen) flags.push_back(fmt::format("-DBELAY_SOC=\"{}\"", arguments.soc->name));
  return flags;
}

bool has_option(const Command& flags, std::string_view start) {
  return std::ranges::any_of(flags, [&](const std::string& word) { return word.starts_with(start); });
}

// A real sanitizer needs the compiler's calls for itself.
bool takes_hooks(const CompilerArguments& arguments) { return !has_option(compiler_command(arguments), "-fsanitize="); }

Command checking_flags(const CompilerArguments& arguments) {
  Command flags = concatenated({hook_flags(arguments.compiler), first_accepted(arguments.compiler, array_flags(true))});
  if (!has_option(arguments.flags, "-ftrivial-auto-var-init"))
    append(flags, first_accepted(arguments.compiler, variable_flags(UnsetVariables::kLoud)));
  return flags;
}

// The compiler would name the rule and its file after a scratch file.
Command dependency_flags(const CompilerArguments& arguments, const std::string& product) {
  Command flags = arguments.dependency_flags;
  if (!has_option(flags, "-MD") && !has_option(flags, "-MMD")) return {};
  const std::string target = arguments.output.empty() ? product : arguments.output;
  if (!has_option(flags, "-MT") && !has_option(flags, "-MQ")) append(flags, {"-MQ", target});
  if (!has_option(flags, "-MF")) append(flags, {"-MF", fs::path(target).replace_extension(".d").string()});
  return flags;
}

// Whether the compiler uses the output's name for more than the output, so that no other name will do.
bool needs_final_name(const CompilerArguments& arguments) {
  constexpr std::string_view kOptions[] = {"--coverage",   "-ftest-coverage", "-fprofile",     "-gsplit-dwarf",
                                           "-save-temps",  "-fdump",          "-fstack-usage", "-fcallgraph-info",
                                           "-ftime-trace", "-fsave-opt"};
  return arguments.stage < Stage::kAssembly || arguments.output == "-" ||
         has_option(arguments.preprocessor_flags, "-Wp,-M") ||
         std::ranges::any_of(kOptions, [&](std::string_view option) { return has_option(arguments.flags, option); });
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

// One source, from its file to its object.
class SourceBuild {
 public:
  enum class Outcome : uint8_t { kBuilt, kRefused, kPlain };

  SourceBuild(const CompilerArguments& arguments, const Input& input, fs::path scratch, const MessageSink& on_messages)
      : arguments_(arguments), input_(input), scratch_(std::move(scratch)), on_messages_(on_messages) {}

  // Both sides fall back together, since they share the layout of a kernel's arguments.
  Result<Outcome> build(const std::string& product) {
    for (;; messages_.clear()) {
      const auto outcome = try_build(product);
      const bool has_assertions = std::ranges::any_of(sides_, [](const std::optional<ProgramSource>& side) {
        return side && std::ranges::count(side->authors_tokens(), "warn_of_assertion", &Token::text) != 0;
      });
      if (outcome && *outcome == Outcome::kRefused && fallbacks_.give_way(messages_, has_assertions)) continue;
      if (!messages_.empty()) on_messages_(explain_compile_errors(messages_));
      return outcome;
    }
  }

 private:
  Result<Outcome> try_build(const std::string& product) {
    if (!BELAY_TRY(preprocess(false, product))) return Outcome::kRefused;
    if (input_.kind == Input::Kind::kCpp && sides_[0]->is_plain()) return Outcome::kPlain;
    declared_ = BELAY_TRY(declarations_in(*sides_[0]));

    // The cube side's text can hold what decides an untyped kernel's cores, and so whether that side is needed.
    const bool has_untyped = std::ranges::any_of(declared_, [](const auto& each) { return !each.default_type; });
    if (may_have_cube_side() && (has_untyped || needs_cube_side())) {
      if (!BELAY_TRY(preprocess(true, product))) return Outcome::kRefused;
      if (sides_[1]->kernels().size() == declared_.size())
        declared_ = BELAY_TRY(declarations_in(*sides_[1], declared_));
    }
    if (!may_have_cube_side() || !needs_cube_side())
      return report(BELAY_TRY(compile(false, product))) ? Outcome::kBuilt : Outcome::kRefused;

    auto cube_compilation = std::async(std::launch::async, [&] { return compile(true, file(true, "o")); });
    if (!report(BELAY_TRY(compile(false, file(false, "o")))) || !report(BELAY_TRY(cube_compilation.get())))
      return Outcome::kRefused;
    const auto elsewhere =
        arguments_.links_device_code ? declared_device_functions(sides_[1]->authors_tokens()) : std::set<std::string>{};
    BELAY_TRY(join_sides(arguments_.compiler, file(false, "o"), file(true, "o"), elsewhere, product));
    return Outcome::kBuilt;
  }

  std::string file(bool cube_side, std::string_view extension) const {
    return fmt::format("{}.{}.{}", scratch_.string(), cube_side ? "cube" : "vector", extension);
  }

  bool may_have_cube_side() const {
    return arguments_.soc->core().separate_vector_cores && arguments_.stage >= Stage::kObject;
  }

  // In the CPU debugging mode, SetKernelMode chooses the cores as the program runs.
  bool needs_cube_side() const {
    return arguments_.links_device_code || std::ranges::any_of(sides_[0]->kernels(), &ProgramKernel::is_cpu_debug) ||
           std::ranges::any_of(
               declared_, [&](const auto& each) { return machine::core_mix(each.type(), *arguments_.soc).cube != 0; });
  }

  bool report(const process::Finished& finished) {
    messages_ += finished.output;
    return finished.status == 0;
  }

  Result<bool> preprocess(bool cube_side, const std::string& product) {
    Command command = compiler_command(arguments_);
    std::erase_if(command, [](const std::string& word) { return word == "-S" || word == "-fsyntax-only"; });
    append(command, preprocessor_flags(arguments_, cube_side));
    append(command, cube_side ? Command{"-w"} : dependency_flags(arguments_, product));
    if (takes_hooks(arguments_)) append(command, hook_macros());
    append(command, fallbacks_.flags());
    append(command, {"-DBELAY_PROGRAM", "-include", "basic_api/program_kernel.h", "-E", "-x", "c++", input_.path, "-o",
                     file(cube_side, "i")});
    const process::Finished finished = BELAY_TRY(process::run_program(command));
    if (finished.status != 0) return report(finished);
    const auto& source = sides_[cube_side ? 1 : 0].emplace(BELAY_TRY(read_file(file(cube_side, "i"))));
    return (input_.kind == Input::Kind::kCpp && source.is_plain()) || report(finished);
  }

  Result<process::Finished> compile(bool cube_side, const std::string& product) const {
    const ProgramSource& source = *sides_[cube_side ? 1 : 0];
    // Only the host's calls use these, and those are in the vector side's build.
    const auto declared = cube_side ? std::vector<kernel::Declarations>(source.kernels().size()) : declared_;
    const std::string stubs = cube_side || arguments_.launch_header_directory.empty()
                                  ? ""
                                  : BELAY_TRY(write_launch_stubs(source, arguments_.launch_header_directory));
    const size_t unit =
        std::hash<std::string>()(fmt::format("{} {} {}", fs::absolute(input_.path).string(), arguments_.soc->name,
                                             fmt::join(arguments_.preprocessor_flags, " ")));
    BELAY_TRY(write_file(file(cube_side, "ii"),
                         {source.to_standard_cpp(declared, arguments_.auto_sync, arguments_.soc->name, unit), stubs}));

    Command command = compiler_command(arguments_);
    if (takes_hooks(arguments_)) append(command, checking_flags(arguments_));
    // Symbols can be renamed only in real object code.
    if (sides_[1]) command.emplace_back("-fno-lto");
    if (cube_side) command.emplace_back("-w");
    if (arguments_.stage >= Stage::kObject) command.emplace_back("-c");
    command.push_back(file(cube_side, "ii"));
    if (arguments_.stage != Stage::kSyntax) append(command, {"-o", product});
    return process::run_program(command);
  }

  const CompilerArguments& arguments_;
  const Input& input_;
  fs::path scratch_;  // what its scratch files' names begin with
  const MessageSink& on_messages_;
  std::optional<ProgramSource> sides_[2];  // vector, cube
  std::vector<kernel::Declarations> declared_;
  Fallbacks fallbacks_;
  std::string messages_;  // of the latest try
};

Result<bool> run_compiler(const CompilerArguments& arguments, const std::vector<Input>& inputs, Stage stage,
                          const std::string& output, const MessageSink& on_messages) {
  Command check = concatenated({compiler_command(arguments), preprocessor_flags(arguments, false)});
  Command command = concatenated({check, arguments.dependency_flags});
  if (stage == Stage::kObject) command.emplace_back("-c");
  for (const Input& input : inputs) {
    const std::string language = input.kind == Input::Kind::kOther ? input.language : "c++";
    append(command, language.empty() ? Command{input.path} : Command{"-x", language, input.path, "-x", "none"});
  }
  if (command.back() == "none") command.resize(command.size() - 2);
  if (!output.empty()) append(command, {"-o", output});
  if (stage == Stage::kLink && !inputs.empty()) {
    append(command, arguments.linker_flags);
    append(command, link_flags());
    // Where tiling_api, ascendcl and CANN's other libraries are all names of ours.
    command.push_back("-L" + (installation_prefix() / "lib/belay/cann/lib64").string());
  }
  if (BELAY_TRY(process::run_in_foreground(command)) == 0) return true;

  // The errors went straight to the user, so the compiler is asked for them again.
  append(check, {"-w", "-fsyntax-only", "-x", "c++"});
  for (const Input& input : inputs) {
    if (input.kind != Input::Kind::kOther) check.push_back(input.path);
  }
  const std::string notes = notes_on_lacking_names(BELAY_TRY(process::run_program(check)).output);
  if (!notes.empty()) on_messages(notes);
  return false;
}

Result<bool> archive(const std::vector<Input>& objects, const std::string& output) {
  if (output.empty()) return error("-lib needs -o and the name of the library");
  std::error_code ignored;
  fs::remove(output, ignored);
  Command command{"ar", "qcs", output};
  for (const Input& object : objects) {
    if (!object.path.starts_with('-')) command.push_back(object.path);
  }
  return BELAY_TRY(process::run_in_foreground(command)) == 0;
}

bool includes_launch_header(const Input& input) {
  const auto text = read_file(input.path);
  return text && text->find("\"aclrtlaunch_") != std::string::npos;
}

// Leaves in `input` what the last command still has to take, which is nothing if its path is empty.
Result<bool> build_source(const CompilerArguments& arguments, Input& input, const fs::path& stem,
                          const MessageSink& on_messages) {
  const Stage stage = arguments.stage;
  const fs::path name = fs::path(input.path).filename().replace_extension(stage == Stage::kAssembly ? ".s" : ".o");
  const std::string product = stage > Stage::kObject     ? fmt::format("{}.{}", stem.string(), name.string())
                              : arguments.output.empty() ? name.string()
                                                         : arguments.output;
  const auto outcome = BELAY_TRY(SourceBuild(arguments, input, stem, on_messages).build(product));
  if (outcome == SourceBuild::Outcome::kRefused) return false;
  if (outcome == SourceBuild::Outcome::kPlain) {
    if (stage != Stage::kArchive) return true;
    if (!BELAY_TRY(run_compiler(arguments, {input}, Stage::kObject, product, on_messages))) return false;
  }
  input = {Input::Kind::kOther, stage > Stage::kObject ? product : "", ""};
  return true;
}

Result<bool> build_in_place(CompilerArguments arguments, const MessageSink& on_messages) {
  const Stage stage = arguments.stage;
  std::vector<Input> inputs = arguments.inputs;
  std::vector<size_t> sources;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].kind != Input::Kind::kOther) sources.push_back(i);
  }
  if (stage == Stage::kPreprocess || (sources.empty() && stage != Stage::kArchive))
    return run_compiler(arguments, inputs, stage, arguments.output, on_messages);
  if (stage <= Stage::kObject && sources.size() > 1 && !arguments.output.empty())
    return error("-o names one file, and there are {} sources to compile", sources.size());

  // Compiling a kernel writes the header for ACLRT_LAUNCH_KERNEL, so those who read one come last.
  const ScratchDirectory scratch = BELAY_TRY(ScratchDirectory::create(fs::temp_directory_path()));
  const auto readers = std::stable_partition(sources.begin(), sources.end(),
                                             [&](size_t i) { return !includes_launch_header(inputs[i]); });
  if (readers != sources.end()) {
    if (arguments.launch_header_directory.empty()) arguments.launch_header_directory = scratch.path();
    arguments.preprocessor_flags.push_back("-I" + arguments.launch_header_directory);
  }
  for (const size_t i : sources) {
    if (!BELAY_TRY(build_source(arguments, inputs[i], scratch.path() / std::to_string(i), on_messages))) return false;
  }

  std::erase_if(inputs, [](const Input& input) { return input.path.empty(); });
  if (stage == Stage::kArchive) return archive(inputs, arguments.output);
  const bool has_files = std::ranges::any_of(inputs, [](const Input& input) { return !input.path.starts_with('-'); });
  return has_files ? run_compiler(arguments, inputs, stage, arguments.output, on_messages) : true;
}

}  // namespace

// make would take a file that a killed assembler or linker has left for one that is up to date.
Result<bool> build_program(CompilerArguments arguments, const MessageSink& on_messages) {
  if (arguments.output.empty() || needs_final_name(arguments)) return build_in_place(arguments, on_messages);
  const PartialFile partial(arguments.output);
  arguments.dependency_flags = dependency_flags(arguments, arguments.output);
  arguments.output = partial.path();
  if (!BELAY_TRY(build_in_place(arguments, on_messages))) return false;
  if (std::error_code ignored; fs::exists(partial.path(), ignored))
    BELAY_TRY(partial.commit());  // -v and -### alone write nothing
  return true;
}

}  // namespace belay::toolchain
