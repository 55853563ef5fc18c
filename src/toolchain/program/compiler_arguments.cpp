#include "toolchain/program/compiler_arguments.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "host/platform.h"
#include "toolchain/compiler.h"

namespace belay::toolchain {
namespace {

using Kind = CompilerArguments::Input::Kind;

enum class Use : uint8_t {
  kSoc,
  kArchitecture,
  kCompiler,
  kLaunchHeaders,
  kAutoSync,
  kOutput,
  kLanguage,
  kPreprocessor,
  kDependencies,
  kLinker,
  kLibrary,
  kGeneral,
  kIgnored,
};

struct KnownOption {
  std::string_view name;
  Use use;
  bool has_value = true;  // the next word, unless something follows the name
};

// A word is the first option that it starts with.
constexpr KnownOption kOptions[] = {
    {"--soc", Use::kSoc},
    {"--npu-soc", Use::kSoc},
    {"--npu-arch", Use::kArchitecture},
    {"--compiler", Use::kCompiler},
    {"--launch-headers", Use::kLaunchHeaders},
    {"--cce-auto-sync-log", Use::kIgnored},
    {"--cce-auto-sync", Use::kAutoSync, false},
    {"-o", Use::kOutput},
    {"-x", Use::kLanguage},
    {"-I", Use::kPreprocessor},
    {"-D", Use::kPreprocessor},
    {"-U", Use::kPreprocessor},
    {"-include", Use::kPreprocessor},
    {"-imacros", Use::kPreprocessor},
    {"-isystem", Use::kPreprocessor},
    {"-iquote", Use::kPreprocessor},
    {"-idirafter", Use::kPreprocessor},
    {"-Xpreprocessor", Use::kPreprocessor},
    {"-Wp,", Use::kPreprocessor},
    {"-MF", Use::kDependencies},
    {"-MT", Use::kDependencies},
    {"-MQ", Use::kDependencies},
    {"-MD", Use::kDependencies, false},
    {"-MMD", Use::kDependencies, false},
    {"-MP", Use::kDependencies, false},
    {"-L", Use::kLinker},
    {"-shared", Use::kLinker, false},
    {"--shared", Use::kLinker, false},
    {"-static", Use::kLinker, false},
    {"-rdynamic", Use::kLinker, false},
    {"-l", Use::kLibrary},
    {"-Wl,", Use::kLibrary},
    {"-Xlinker", Use::kLibrary},
    {"-z", Use::kLibrary},
    {"-undef", Use::kPreprocessor, false},
    {"-u", Use::kLibrary},
    {"-T", Use::kLinker},
    {"-B", Use::kGeneral},
    {"-isysroot", Use::kGeneral},
    {"--sysroot", Use::kGeneral},
    {"--param", Use::kGeneral},
    {"-target", Use::kGeneral},
    {"-Xclang", Use::kGeneral},
    {"-Xassembler", Use::kGeneral},
    // The vendor compiler's options about the chip's own code and tools.
    {"--cce-", Use::kIgnored},
    {"--run-mode", Use::kIgnored},
    {"--gcc-toolchain", Use::kIgnored},
    {"-mllvm", Use::kIgnored},
    {"-Xhost-", Use::kIgnored, false},
    {"-Xaicore-", Use::kIgnored, false},
    {"--sanitizer", Use::kIgnored, false},
    {"-forward-options-to-host-compiler", Use::kIgnored, false},
};

const std::map<std::string_view, Stage> kStages{
    {"-E", Stage::kPreprocess},  {"-M", Stage::kPreprocess},
    {"-MM", Stage::kPreprocess}, {"--version", Stage::kPreprocess},
    {"-S", Stage::kAssembly},    {"-fsyntax-only", Stage::kSyntax},
    {"-c", Stage::kObject},      {"-dc", Stage::kObject},
    {"-lib", Stage::kArchive},   {"--cce-build-static-lib", Stage::kArchive}};

// The usual part of its oldest family.
Result<const arch::Soc*> soc_of_architecture(std::string_view name) {
  std::map<std::string, const arch::Family*> families;
  for (const arch::Soc& soc : arch::all_socs()) {
    const arch::Family*& oldest = families[fmt::format("dav-{}", static_cast<int>(soc.arch()))];
    if (oldest == nullptr || soc.family.soc_version < oldest->soc_version) oldest = &soc.family;
  }
  if (const auto found = families.find(lower_case(name)); found != families.end())
    return arch::find_soc(found->second->default_soc);
  return error("unknown architecture '{}'; choose one of {}", name, fmt::join(std::views::keys(families), ", "));
}

Kind kind_of(const std::string& path, const std::string& language) {
  const std::string type = language.empty() ? lower_case(fs::path(path).extension().string()) : language;
  if (path == "-") return Kind::kOther;
  if (type == ".asc" || type == ".cce" || type == "asc" || type == "cce") return Kind::kAscendC;
  return type == ".cpp" || type == ".cc" || type == ".cxx" || type == "c++" ? Kind::kCpp : Kind::kOther;
}

}  // namespace

Result<CompilerArguments> parse_compiler_arguments(const Command& words) {
  CompilerArguments parsed{.compiler = compiler()};
  const arch::Soc* of_architecture = nullptr;
  std::string language;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (const auto stage = kStages.find(word); stage != kStages.end()) {
      parsed.stage = std::min(parsed.stage, stage->second);
      parsed.links_device_code = parsed.links_device_code || word == "-dc";
      if (stage->second < Stage::kObject) parsed.flags.push_back(word);
      continue;
    }
    if (word == "--enable-simt") {
      parsed.preprocessor_flags.emplace_back(kSimtMacro);
      continue;
    }
    if (const std::string_view macro = arch::macro_for_ub_option(word); !macro.empty()) {
      parsed.preprocessor_flags.emplace_back(macro);
      continue;
    }
    if (word == "-" || !word.starts_with('-')) {
      parsed.inputs.push_back({kind_of(word, language), word, language});
      continue;
    }
    const auto* option =
        std::ranges::find_if(kOptions, [&](const KnownOption& known) { return word.starts_with(known.name); });
    if (option == std::end(kOptions)) {
      parsed.flags.push_back(word);
      continue;
    }
    Command spelling{word};
    std::string value = word.substr(option->name.size());
    if (option->has_value && value.empty()) {
      if (++i == words.size())
        return error("{} needs a value{}", word, option->use == Use::kSoc ? "; `belay socs` lists the names" : "");
      value = spelling.emplace_back(words[i]);
    } else if (word.starts_with("--") && value.starts_with('=')) {
      value.erase(0, 1);
    }
    switch (option->use) {
      case Use::kSoc: parsed.soc = BELAY_TRY(arch::find_soc(value)); break;
      case Use::kArchitecture: of_architecture = BELAY_TRY(soc_of_architecture(value)); break;
      case Use::kCompiler: parsed.compiler = {value}; break;
      case Use::kLaunchHeaders: parsed.launch_header_directory = value; break;
      case Use::kAutoSync: parsed.auto_sync = value != "off" && value != "false"; break;
      case Use::kOutput: parsed.output = value; break;
      case Use::kLanguage: language = value == "none" ? "" : value; break;
      case Use::kPreprocessor:
        append(parsed.preprocessor_flags, spelling);
        // Older projects know the CPU mode by its former name.
        if (option->name == "-D" && value.starts_with("ASCENDC_CPU_DEBUG"))
          parsed.preprocessor_flags.emplace_back("-D__CCE_KT_TEST__=1");
        break;
      case Use::kDependencies: append(parsed.dependency_flags, spelling); break;
      case Use::kLinker: append(parsed.linker_flags, spelling); break;
      case Use::kGeneral: append(parsed.flags, spelling); break;
      case Use::kLibrary:
        for (std::string& part : spelling) parsed.inputs.push_back({Kind::kOther, std::move(part), ""});
        break;
      case Use::kIgnored: break;
    }
  }
  if (parsed.soc == nullptr) parsed.soc = BELAY_TRY(host::machine_soc());
  // The architecture wins, as in the vendor's compiler; a SoC of that architecture narrows it.
  if (of_architecture != nullptr && (parsed.soc == nullptr || parsed.soc->arch() != of_architecture->arch()))
    parsed.soc = of_architecture;
  parsed.is_soc_chosen = parsed.soc != nullptr;
  if (parsed.soc == nullptr) parsed.soc = *arch::find_soc("ascend910b");
  return parsed;
}

}  // namespace belay::toolchain
