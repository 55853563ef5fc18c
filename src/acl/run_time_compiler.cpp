// aclrtc, which has `belay c++` compile the source with a launcher for each of its kernels.
#include <list>
#include <mutex>

#include "acl/acl_rt_compile.h"
#include "acl/binaries.h"
#include "base/installation.h"
#include "base/lexer.h"
#include "base/text.h"
#include "process/process.h"

namespace belay::acl {
namespace {

struct SourceProgram {
  std::string name;
  std::string source;
  std::map<std::string, std::string> headers;
  std::map<std::string, std::string> lowered_names;  // by expression
  std::string binary;                                // empty until it has compiled
  std::string log;
};

std::mutex programs_mutex;
std::list<SourceProgram> programs;

// Gives what `use` gives, or the code for a bad handle or a null pointer.
aclError with_program(aclrtcProg handle, bool has_pointers, auto use) {
  std::unique_lock lock(programs_mutex);
  const auto found = std::ranges::find_if(programs, [&](const SourceProgram& each) { return &each == handle; });
  if (found == programs.end()) return ACL_ERROR_RTC_INVALID_PROG;
  lock.unlock();
  return has_pointers ? use(*found) : ACL_ERROR_RTC_INVALID_INPUT;
}

// Those outside templates and namespaces, which have their own names in the binary.
std::vector<std::string> plain_kernels(std::string_view source) {
  const std::vector<lexer::Token> tokens = lexer::tokenize(source);
  std::vector<std::string> names;
  bool is_template = false;
  bool is_kernel = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    if (tokens[at].in_directive) continue;
    is_template |= text == "template";
    is_kernel |= text == "__global__";
    if (text == "(" && is_kernel && !tokens[at - 1].text.starts_with("__")) {
      const size_t end = lexer::closing_bracket(tokens, at);
      if (!is_template && lexer::spells(tokens, end, "){")) add_once(names, std::string(tokens[at - 1].text));
      is_kernel = false;
    }
    const bool opens_linkage = at > 0 && tokens[at - 1].text == "\"C\"";
    if (text == "(" || (text == "{" && !opens_linkage)) at = lexer::closing_bracket(tokens, at);
    if (text == "{" || text == ";") is_template = is_kernel = false;
  }
  return names;
}

std::string with_launchers(const SourceProgram& program) {
  std::string text = fmt::format(R"(#line 1 {:?}
{}
#line 1 "the launch of a kernel from aclrtc"
#include <type_traits>
#include <utility>
template <auto Kernel, typename... Parameters, decltype(sizeof(0))... Index>
static bool belay_launch_with(void (*)(Parameters...), uint32_t blocks, void* stream, void** arguments, std::index_sequence<Index...>) {{
  if (((arguments == nullptr || arguments[Index] == nullptr) || ...)) return false;
  Kernel<<<blocks, nullptr, stream>>>(*static_cast<std::decay_t<Parameters>*>(arguments[Index])...);
  return true;
}}
template <typename... Parameters>
static std::index_sequence_for<Parameters...> belay_indices_of(void (*)(Parameters...)) {{ return {{}}; }}
extern "C" __attribute__((visibility("default"))) void {}() {{}}
)",
                                 program.name, program.source, kBinaryMark);
  std::map<std::string, std::string> kernels = program.lowered_names;
  for (const std::string& name : plain_kernels(program.source)) kernels.emplace(name, name);
  for (const auto& [expression, name] : kernels) {
    text += fmt::format(
        "extern \"C\" __attribute__((visibility(\"default\"))) bool {0}{1}(uint32_t blocks, void* stream, void** "
        "arguments) "
        "{{ return belay_launch_with<{2}>({2}, blocks, stream, arguments, belay_indices_of({2})); }}\n",
        kBinaryMark, name, expression);
  }
  return text;
}

// False if the source does not compile.
Result<bool> compile(SourceProgram& program, std::span<const char*> options) {
  const ScratchDirectory home = BELAY_TRY(ScratchDirectory::create(fs::temp_directory_path()));
  const fs::path headers = home.path() / "include";
  for (const auto& [name, text] : program.headers) {
    BELAY_TRY(make_directory((headers / name).parent_path()));
    BELAY_TRY(write_file(headers / name, {text}));
  }
  const fs::path source = home.path() / "kernels.asc";
  const fs::path binary = home.path() / "kernels.so";
  BELAY_TRY(write_file(source, {with_launchers(program)}));
  process::Command command{installation_prefix() / "bin/belay", "c++", "-std=c++17", "-I" + headers.string()};
  command.insert(command.end(), options.begin(), options.end());
  process::append(command, {"-shared", "-fPIC", source, "-o", binary});
  process::Finished finished = BELAY_TRY(process::run_program(command));
  program.log = std::move(finished.output);
  program.binary = finished.status == 0 ? BELAY_TRY(read_file(binary)) : "";
  return finished.status == 0;
}

// A header is written to a file of this name, which must stay inside its folder.
bool is_header_name(const char* name) {
  if (name == nullptr) return false;
  const fs::path path = fs::path(name).lexically_normal();
  return path.has_filename() && path.is_relative() && *path.begin() != ".." && path != ".";
}

}  // namespace
}  // namespace belay::acl

using belay::acl::SourceProgram;
using belay::acl::with_program;

aclError aclrtcCreateProg(aclrtcProg* prog, const char* src, const char* name, int numHeaders, const char** headers,
                          const char** includeNames) {
  if (prog == nullptr) return ACL_ERROR_RTC_INVALID_PROG;
  if (src == nullptr || numHeaders < 0 || (numHeaders > 0 && (headers == nullptr || includeNames == nullptr)))
    return ACL_ERROR_RTC_INVALID_INPUT;
  SourceProgram program{name == nullptr || *name == '\0' ? "default_program" : name, src};
  for (int i = 0; i < numHeaders; ++i) {
    if (headers[i] == nullptr || !belay::acl::is_header_name(includeNames[i])) return ACL_ERROR_RTC_INVALID_INPUT;
    program.headers[includeNames[i]] = headers[i];
  }
  const std::lock_guard lock(belay::acl::programs_mutex);
  *prog = &belay::acl::programs.emplace_back(std::move(program));
  return ACL_SUCCESS;
}

aclError aclrtcDestroyProg(aclrtcProg* prog) {
  const std::lock_guard lock(belay::acl::programs_mutex);
  if (prog == nullptr || belay::acl::programs.remove_if([&](const SourceProgram& each) { return &each == *prog; }) == 0)
    return ACL_ERROR_RTC_INVALID_PROG;
  *prog = nullptr;
  return ACL_SUCCESS;
}

aclError aclrtcAddNameExpr(aclrtcProg prog, const char* nameExpression) {
  return with_program(prog, nameExpression != nullptr, [&](SourceProgram& program) {
    if (!program.binary.empty()) return ACL_ERROR_RTC_NO_NAME_EXPR_AFTER_COMPILATION;
    if (belay::trim(nameExpression).empty()) return ACL_ERROR_RTC_NAME_EXPR_NOT_VALID;
    // The name need only be one that aclrtBinaryGetFunction finds.
    program.lowered_names.emplace(nameExpression, belay::lexer::is_identifier(nameExpression)
                                                      ? std::string(nameExpression)
                                                      : fmt::format("_Zkernel{}", program.lowered_names.size()));
    return ACL_SUCCESS;
  });
}

aclError aclrtcCompileProg(aclrtcProg prog, int numOptions, const char** options) {
  return with_program(prog, numOptions == 0 || (numOptions > 0 && options != nullptr), [&](SourceProgram& program) {
    const std::span<const char*> given(options, numOptions);
    if (std::ranges::count(given, nullptr) != 0) return ACL_ERROR_RTC_INVALID_OPTION;
    const auto has_compiled = belay::acl::compile(program, given);
    if (!has_compiled) program.log = has_compiled.failure().message;
    return !has_compiled ? ACL_ERROR_RTC_FAILURE : *has_compiled ? ACL_SUCCESS : ACL_ERROR_RTC_COMPILATION;
  });
}

aclError aclrtcGetLoweredName(aclrtcProg prog, const char* nameExpression, const char** loweredName) {
  return with_program(prog, nameExpression != nullptr && loweredName != nullptr, [&](const SourceProgram& program) {
    if (program.binary.empty()) return ACL_ERROR_RTC_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    const auto found = program.lowered_names.find(nameExpression);
    if (found == program.lowered_names.end()) return ACL_ERROR_RTC_NAME_EXPR_NOT_VALID;
    *loweredName = found->second.c_str();
    return ACL_SUCCESS;
  });
}

aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t* binDataSizeRet) {
  return with_program(prog, binDataSizeRet != nullptr, [&](const SourceProgram& program) {
    *binDataSizeRet = program.binary.size();
    return program.binary.empty() ? ACL_ERROR_RTC_INVALID_PROG : ACL_SUCCESS;
  });
}

aclError aclrtcGetBinData(aclrtcProg prog, char* binData) {
  return with_program(prog, binData != nullptr, [&](const SourceProgram& program) {
    std::ranges::copy(program.binary, binData);
    return program.binary.empty() ? ACL_ERROR_RTC_INVALID_PROG : ACL_SUCCESS;
  });
}

aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t* logSizeRet) {
  return with_program(prog, logSizeRet != nullptr, [&](const SourceProgram& program) {
    *logSizeRet = program.log.size() + 1;
    return ACL_SUCCESS;
  });
}

aclError aclrtcGetCompileLog(aclrtcProg prog, char* log) {
  return with_program(prog, log != nullptr, [&](const SourceProgram& program) {
    std::copy_n(program.log.c_str(), program.log.size() + 1, log);
    return ACL_SUCCESS;
  });
}
