#include "toolchain/program/program_build.h"

#include <algorithm>

#include "base/installation.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "toolchain/compiler.h"
#include "toolchain/missing_names.h"
#include "toolchain/program/program_flags.h"

namespace belay::toolchain {
namespace {

using Input = CompilerArguments::Input;

// Whether the compiler uses the output's name for more than the output, so that no other name will do.
bool needs_final_name(const CompilerArguments& arguments) {
  constexpr std::string_view kOptions[] = {"--coverage",   "-ftest-coverage", "-fprofile",     "-gsplit-dwarf",
                                           "-save-temps",  "-fdump",          "-fstack-usage", "-fcallgraph-info",
                                           "-ftime-trace", "-fsave-opt"};
  return arguments.stage < Stage::kAssembly || arguments.output == "-" ||
         has_option(arguments.preprocessor_flags, "-Wp,-M") ||
         std::ranges::any_of(kOptions, [&](std::string_view option) { return has_option(arguments.flags, option); });
}

Result<bool> run_compiler(const CompilerArguments& arguments, const std::vector<Input>& inputs, Stage stage,
                          const std::string& output, const BuildListener& listener) {
  Command check =
      concatenated({compiler_command(arguments),
                    preprocessor_flags(arguments, stage == Stage::kPreprocess ? Side::kVector : Side::kHost)});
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
  if (!notes.empty()) listener.on_messages(notes);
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
                          const BuildListener& listener) {
  const Stage stage = arguments.stage;
  const fs::path name = fs::path(input.path).filename().replace_extension(stage == Stage::kAssembly ? ".s" : ".o");
  const std::string product = stage > Stage::kObject     ? fmt::format("{}.{}", stem.string(), name.string())
                              : arguments.output.empty() ? name.string()
                                                         : arguments.output;
  const auto outcome = BELAY_TRY(build_ascend_source(arguments, input, stem, product, listener));
  if (outcome == SourceOutcome::kRefused) return false;
  if (outcome == SourceOutcome::kPlain) {
    if (stage != Stage::kArchive) return true;
    if (!BELAY_TRY(run_compiler(arguments, {input}, Stage::kObject, product, listener))) return false;
  }
  input = {Input::Kind::kOther, stage > Stage::kObject ? product : "", ""};
  return true;
}

Result<bool> build_in_place(CompilerArguments arguments, const BuildListener& listener) {
  const Stage stage = arguments.stage;
  std::vector<Input> inputs = arguments.inputs;
  std::vector<size_t> sources;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].kind != Input::Kind::kOther) sources.push_back(i);
  }
  if (stage == Stage::kPreprocess || (sources.empty() && stage != Stage::kArchive))
    return run_compiler(arguments, inputs, stage, arguments.output, listener);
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
    if (!BELAY_TRY(build_source(arguments, inputs[i], scratch.path() / std::to_string(i), listener))) return false;
  }

  std::erase_if(inputs, [](const Input& input) { return input.path.empty(); });
  if (stage == Stage::kArchive) return archive(inputs, arguments.output);
  const bool has_files = std::ranges::any_of(inputs, [](const Input& input) { return !input.path.starts_with('-'); });
  return has_files ? run_compiler(arguments, inputs, stage, arguments.output, listener) : true;
}

}  // namespace

// make would take a file that a killed assembler or linker has left for one that is up to date.
Result<bool> build_program(CompilerArguments arguments, const BuildListener& listener) {
  if (arguments.output.empty() || needs_final_name(arguments)) return build_in_place(arguments, listener);
  const PartialFile partial(arguments.output);
  arguments.dependency_flags = dependency_flags(arguments, arguments.output);
  arguments.output = partial.path();
  if (!BELAY_TRY(build_in_place(arguments, listener))) return false;
  if (std::error_code ignored; fs::exists(partial.path(), ignored))
    BELAY_TRY(partial.commit());  // -v and -### alone write nothing
  return true;
}

}  // namespace belay::toolchain
