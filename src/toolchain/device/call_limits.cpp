// What device code may not call, and the features of C++ that need a run-time library.
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "toolchain/device/device_code.h"

namespace belay::toolchain::device {
namespace {

using project::is_one_of, project::Token, project::TokenSpan;

constexpr std::string_view kHeapHint = "use a local array of a fixed size, or a buffer from TPipe::InitBuffer";
constexpr std::string_view kMathHint =
    "use a call on tensors, such as AscendC::Exp, or compute the value in the tiling function; for scalars, the "
    "device has sqrt, abs, min and max";
constexpr std::string_view kExceptionHint = "return a status, or end the kernel with AscendC::Trap()";
constexpr std::string_view kTemplateHint = "choose the type with a template parameter or a tiling key";

// What the compiler itself calls, for a feature of the language.
struct RunTimeCall {
  std::string_view symbol;
  std::string_view feature;
  std::string_view hint;
};

constexpr RunTimeCall kRunTimeCalls[] = {{"_Znwm", "new", kHeapHint},
                                         {"_Znam", "new", kHeapHint},
                                         {"_ZnwmRKSt9nothrow_t", "new", kHeapHint},
                                         {"_ZnamRKSt9nothrow_t", "new", kHeapHint},
                                         {"_ZnwmSt11align_val_t", "new", kHeapHint},
                                         {"_ZnamSt11align_val_t", "new", kHeapHint},
                                         {"__cxa_throw", "exceptions", kExceptionHint},
                                         {"__cxa_rethrow", "exceptions", kExceptionHint},
                                         {"__cxa_begin_catch", "exceptions", kExceptionHint},
                                         {"__dynamic_cast", "dynamic_cast", kTemplateHint}};

// The device has its own functions of these names. The host's only stand in for them here.
bool is_built_in(std::string_view name) { return is_one_of(name, {"sqrt", "abs", "min", "max"}); }

// These need no code, or the language itself rests on them.
bool is_language_support(const SourceName& callee) {
  return is_one_of(callee.scope, {"std::numeric_limits", "std::initializer_list", "std::integral_constant"}) ||
         is_one_of(callee.qualified(), {"std::move", "std::forward", "std::addressof", "std::is_constant_evaluated"});
}

bool has_standard_name(TokenSpan line, std::string_view name) {
  const std::string_view words[] = {"std", ":", ":", name};
  return !std::ranges::search(line, words, {}, &Token::text).empty();
}

// "libm.so.6", or nothing if no library of this process has the symbol.
std::string library_with(std::string_view symbol) {
  Dl_info found{};
  const void* address = dlsym(RTLD_DEFAULT, std::string(symbol).c_str());
  return address != nullptr && dladdr(address, &found) != 0 ? fs::path(found.dli_fname).filename() : "";
}

void check_c_call(DeviceCode& code, const Statement& statement, bool has_math) {
  const std::string_view name = statement.callee();
  // The device has printf too. The compiler may expand the others in place, and no log shows that it refuses them.
  if (is_built_in(name) || is_one_of(name, {"printf", "clock", "memcpy", "memmove", "memset"})) return;
  // Otherwise the compiler or one of Belay's macros has made the call.
  if (!has_word(code.text.tokens_of(statement.place.file), name)) return;
  const std::string library = library_with(name);
  // The threads' library is for float.
  if (library.empty() ||
      (has_math && (name.ends_with("labs") || (library.starts_with("libm.") && name.ends_with('f')))))
    return;
  const bool is_heap = is_one_of(name, {"malloc", "calloc", "realloc", "aligned_alloc", "free"});
  code.refuse(statement.place, fmt::format("device code cannot call {}, which is a function of the host", name),
              std::string(is_heap                        ? kHeapHint
                          : library.starts_with("libm.") ? kMathHint
                                                         : "do this on the host; a kernel has no C library and no "
                                                           "files, and prints with AscendC::printf"));
}

// `classes` are those that this function has had a finding for.
void check_standard_call(DeviceCode& code, const Statement& statement, std::set<std::string>& classes) {
  const SourceName callee(statement.callee());
  if (!(callee.scope + "::").starts_with("std::") || is_language_support(callee)) return;
  // The device has these too, and <math.h> hides them.
  if (code.soc.has(arch::kThreads) && is_one_of(callee.name, {"isnan", "isinf", "isfinite", "signbit"}) &&
      !has_standard_name(code.text.line_at(statement.place), callee.name))
    return;
  if (code.soc.has(arch::kThreads) && callee.name == "abs") return;  // as operators that CANN ships for the 950 use it
  if (callee.name.starts_with('~') || callee.name.starts_with("__") || callee.scope == "std::allocator") return;
  const bool is_member = callee.scope != "std";
  std::string hint = "write it in an __aicore__ function of your own; AscendC::Std has tuples and type traits";
  if (is_member) {
    if (!classes.insert(callee.scope).second) return;
    hint = "use a plain array or a struct; AscendC::Std has tuples, and AscendC::printf prints";
  } else if (is_built_in(callee.name)) {
    if (!has_standard_name(code.text.line_at(statement.place), callee.name)) return;
    hint = fmt::format("write {0} in place of std::{0}; the device has its own", callee.name);
  } else if (library_with(callee.name).starts_with("libm.")) {
    hint = kMathHint;
  }
  code.refuse(statement.place,
              fmt::format("device code cannot use {}, which is in the C++ library of the host",
                          is_member || callee.name != "operator" ? (is_member ? callee.scope : callee.qualified())
                                                                 : "an operator of std"),
              hint);
}

void check_authors_call(DeviceCode& code, const Statement& statement, const Function& callee) {
  if (callee.is_marked || callee.is_lambda()) return;
  const auto heading = code.text.heading_of(callee);
  if (!heading || heading->mentions("constexpr") || heading->mentions("aicore")) return;
  const std::string name = SourceName(callee.symbol).qualified();
  Finding* finding = code.refuse(heading->place, fmt::format("{} has no __aicore__, and device code calls it", name),
                                 "declare it `__aicore__ inline`");
  if (finding != nullptr)
    finding->notes.push_back({"the call", std::string(statement.place.file), statement.place.line});
}

// CANN 8.3 has a static assertion for this. Published operators for the 310B were built with it all the same.
void check_belays_call(DeviceCode& code, const Statement& statement) {
  if (statement.callee().find("10InitBuffer") == std::string_view::npos) return;
  const std::string parameters = SourceName(statement.callee()).parameters;
  if (parameters.starts_with("AscendC::TBuf<") && parameters.find("&, long, long, ") != std::string::npos) {
    code.refuse(statement.place,
                "InitBuffer is given a number of buffers for a TBuf, which only old versions of CANN take",
                "write InitBuffer(buffer, bytes)",
                code.soc.has(arch::kRefusesCountedTBuf) ? Severity::kError : Severity::kWarning);
  }
}

void check_statement(DeviceCode& code, const Statement& statement, bool has_math, std::set<std::string>& classes) {
  const auto refuse_feature = [&](std::string_view feature, std::string_view hint) {
    code.refuse(statement.place, fmt::format("device code cannot use {}", feature), std::string(hint));
  };
  if (statement.target.find("_vptr.") != std::string::npos)
    return refuse_feature("a class with virtual functions or a virtual base", kTemplateHint);
  if (statement.value.find("_vptr.") != std::string::npos)
    return refuse_feature("a virtual call, a virtual base, or typeid at run time", kTemplateHint);
  // GCC expands these at once.
  for (const std::string_view name : {"fabs", "fabsf"}) {
    if (!has_math && statement.value.starts_with("ABS_EXPR") && has_word(code.text.line_at(statement.place), name)) {
      code.refuse(statement.place, fmt::format("device code cannot call {}, which is a function of the host", name),
                  "write abs; the device has its own");
    }
  }
  const std::string_view symbol = statement.callee();
  if (symbol.empty()) return;
  const auto* call = std::ranges::find(kRunTimeCalls, symbol, &RunTimeCall::symbol);
  if (call != std::end(kRunTimeCalls)) return refuse_feature(call->feature, call->hint);
  if (const Function* callee = code.authors_callee(statement)) return check_authors_call(code, statement, *callee);
  if (!symbol.starts_with("_Z")) return check_c_call(code, statement, has_math);
  check_standard_call(code, statement, classes);
  check_belays_call(code, statement);
}

// `path` holds the functions whose calls lead here.
void check_recursion(DeviceCode& code, const Function& function, std::vector<const Function*>& path,
                     std::set<const Function*>& visited) {
  if (!visited.insert(&function).second) return;
  path.push_back(&function);
  for (const Statement& statement : function.statements) {
    const Function* callee = code.authors_callee(statement);
    if (!code.contains(callee)) continue;
    if (std::ranges::count(path, callee) != 0) {
      code.refuse(statement.place,
                  fmt::format("device code cannot use recursion, and this call leads back to {}",
                              SourceName(callee->symbol).qualified()),
                  "write a loop, or make the depth a template parameter");
    }
    check_recursion(code, *callee, path, visited);
  }
  path.pop_back();
}

void check_host_callers(DeviceCode& code, const Function& function) {
  const auto heading = code.text.heading_of(function);
  if (!heading || !has_word(heading->words, "__aicore__")) return;
  if (heading->mentions("host") || heading->mentions("constexpr") || heading->mentions("global")) return;
  for (const Function* caller : code.listing.callers_of(function)) {
    if (caller->is_marked || !is_authors(caller->start)) continue;
    const auto callers_heading = code.text.heading_of(*caller);
    if (!callers_heading || callers_heading->mentions("aicore") || callers_heading->mentions("constexpr") ||
        callers_heading->mentions("global"))
      continue;
    const std::string name = SourceName(function.symbol).qualified();
    code.refuse(callers_heading->place,
                fmt::format("{} has no __aicore__, and calls the device function {}",
                            SourceName(caller->symbol).qualified(), name),
                fmt::format("declare it `__aicore__ inline`, or give the host its own copy of {}", name));
  }
}

}  // namespace

void check_calls(DeviceCode& code) {
  std::vector<const Function*> path;
  std::set<const Function*> visited;
  for (const Function* function : code.functions()) {
    std::set<std::string> classes;
    for (const Statement& statement : function->statements) {
      if (code.is_compiled(statement)) check_statement(code, statement, code.runs_as_threads(*function), classes);
    }
    check_recursion(code, *function, path, visited);
  }
  for (const Function* function : code.functions()) check_host_callers(code, *function);
}

}  // namespace belay::toolchain::device
