#include "toolchain/variable_checks.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <mutex>
#include <set>

#include "base/debug_file.h"
#include "base/text.h"
#include "toolchain/compiler.h"

namespace belay::toolchain {
namespace {

// GCC's redundancy elimination gives a variable that is set on only one branch that value on both.
constexpr std::string_view kKeepsUnsetBranches = "-fno-tree-fre";

constexpr std::string_view kFillingUnit = R"(
using BelaySize = __SIZE_TYPE__;
#define BELAY_UNWATCHED __attribute__((no_instrument_function, no_sanitize("thread")))
extern "C" {
__attribute__((visibility("default"))) void (*belay_on_entry)(void*, void*, void*, void*);
__attribute__((visibility("default"))) void (*belay_on_allocation)(void*, BelaySize, void*);
BELAY_UNWATCHED void belay_enter(void* function, void*) __asm__("__cyg_profile_func_enter");
BELAY_UNWATCHED void belay_leave(void*, void*) __asm__("__cyg_profile_func_exit");
void belay_leave(void*, void*) {}
void belay_enter(void* function, void*) {
  void** own_frame = static_cast<void**>(__builtin_frame_address(0));
#if defined(__clang__)
  void* stack_pointer = own_frame + 2;
#else
  void* stack_pointer = __builtin_dwarf_cfa();
#endif
  if (belay_on_entry) belay_on_entry(function, __builtin_return_address(0), *own_frame, stack_pointer);
}
#define BELAY_ALLOCATOR(name) \
  void* __real_##name(BelaySize, const void*); \
  BELAY_UNWATCHED void* __wrap_##name(BelaySize bytes, const void* tag) { \
    void* memory = __real_##name(bytes, tag); \
    if (memory && belay_on_allocation) belay_on_allocation(memory, bytes, __builtin_return_address(0)); \
    return memory; \
  }
)";

// malloc, new and new[], and the last two with std::nothrow.
constexpr std::string_view kAllocators[] = {"malloc", "_Znwm", "_Znam", "_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t"};

bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

// Where `name` stands in `text` as a whole variable, from `from` on.
size_t find_variable(std::string_view text, std::string_view name, size_t from = 0) {
  for (size_t at = text.find(name, from); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const char before = at == 0 ? ' ' : text[at - 1];
    const size_t end = at + name.size();
    if (!is_in_name(before) && before != '.' && before != '>' && before != '"' && before != '/' &&
        (end == text.size() || !is_in_name(text[end])))
      return at;
  }
  return std::string_view::npos;
}

// Their constructors set every member. Smaller classes need no mention, since the compiler splits them into registers.
bool declares_constructed(std::string_view declaration) {
  constexpr std::string_view kClasses[] = {"LocalTensor", "GlobalTensor", "ShapeInfo", "TBuf", "TQue", "TQueBind"};
  return std::ranges::any_of(kClasses, [&](std::string_view name) {
    return declaration.find(fmt::format("struct {} ", name)) != std::string_view::npos;
  });
}

// A hook sees the reads of an object whose address escapes, except those that the library makes, as of an array.
bool is_read_unseen(std::string_view name, std::span<const std::string_view> lines) {
  bool is_read = false;
  bool is_hooked = false;
  for (const std::string_view line : lines) {
    const size_t first = find_variable(line, name);
    if (first == std::string_view::npos) continue;
    const size_t assignment = line.find(" = ");
    const bool is_statement = trim(line).starts_with('[') || assignment != std::string_view::npos;
    if (!is_statement && line.ends_with(';') && declares_constructed(line)) return false;
    if (!is_statement && line.substr(first + name.size()).starts_with('[')) return true;
    is_hooked |= line.find("__tsan_") != std::string_view::npos;
    if (!is_statement || line.find("CLOBBER") != std::string_view::npos) continue;
    const size_t start = assignment == std::string_view::npos ? 0 : assignment;
    const size_t use = find_variable(line, name, start);
    is_read |= use != std::string_view::npos &&
               (line[use - 1] != '&' || line.substr(start, use - start).find("MEM") != std::string_view::npos);
  }
  return is_read && !is_hooked;
}

// From such as `[a.cpp:8:7] flag_32 = .DEFERRED_INIT (1, 1, [a.cpp:8:7] &"flag"[0]);`. A register has a numbered name.
void add_doubts(std::span<const std::string_view> function, std::set<std::string>& doubts) {
  for (const std::string_view line : function) {
    const size_t mark = line.find(" = .DEFERRED_INIT (");
    const std::vector<std::string_view> quoted = split(line.substr(std::min(mark, line.size())), '"');
    if (quoted.size() != 3) continue;
    const std::string_view target = line.substr(0, mark).substr(line.rfind(' ', mark - 1) + 1);
    if (target == quoted[1] && !is_read_unseen(target, function)) continue;
    const std::string_view place = trim(line).substr(1, trim(line).find(']'));
    if (!is_library_header(place)) doubts.insert(fmt::format("{} {}\n", quoted[1], place.substr(0, place.rfind(':'))));
  }
}

}  // namespace

Command first_accepted(const Command& compiler, const FlagChoices& choices) {
  static std::mutex mutex;
  static std::map<Command, bool> answers;
  const std::lock_guard lock(mutex);
  for (const Command& flags : choices) {
    const auto [answer, is_new] = answers.try_emplace(concatenated({compiler, flags}));
    if (is_new) {
      const auto ran = process::run_build_tool(concatenated({answer->first, {"-E", "-x", "c++", "/dev/null"}}));
      answer->second = ran && ran->status == 0;
    }
    if (answer->second) return flags;
  }
  return {};
}

FlagChoices variable_flags(UnsetVariables unset) {
  if (unset == UnsetVariables::kFilled) {
    return {{"-finstrument-functions", "-fno-omit-frame-pointer", "-fstack-reuse=none",
             "-finstrument-functions-exclude-file-list=/include/ascendc/,/include/belay/,/include/c++/"},
            {"-finstrument-functions", "-fno-omit-frame-pointer"}};
  }
  const std::string start =
      fmt::format("-ftrivial-auto-var-init={}", unset == UnsetVariables::kLoud ? "pattern" : "zero");
  // For GCC from version 12, and for Clang. GCC would drop the pattern as a constructor starts.
  // If it moved the pattern out of a loop, a variable would keep its value from the round before.
  return {{start, "-flifetime-dse=1", std::string(kKeepsUnsetBranches), "-fno-tree-loop-im"}, {start}};
}

FlagChoices array_flags(bool follows_pointers) {
  // Without "strict", GCC leaves out an array that ends its struct. Clang's check of pointers also objects to casts.
  return {{follows_pointers ? "-fsanitize=bounds-strict,object-size" : "-fsanitize=bounds-strict"},
          {"-fsanitize=array-bounds"}};
}

std::string filling_unit() {
  std::string text(kFillingUnit);
  for (const std::string_view name : kAllocators) text += fmt::format("BELAY_ALLOCATOR({})\n", name);
  return text + "}\n";
}

Command filling_link_flags() { return {fmt::format("-Wl,--wrap={}", fmt::join(kAllocators, ",--wrap="))}; }

Command listing_flags(const Command& flags, const std::string& file) {
  if (std::ranges::count(flags, kKeepsUnsetBranches) == 0) return {};
  return {"-fdump-tree-optimized-lineno=" + file};
}

std::string variables_in_doubt(std::string_view listing) {
  const std::vector<std::string_view> lines = split(listing, '\n');
  std::set<std::string> doubts;
  for (auto first = lines.begin(); first != lines.end();) {
    const auto end =
        std::find_if(first + 1, lines.end(), [](std::string_view line) { return line.starts_with(";; Function"); });
    add_doubts({std::exchange(first, end), end}, doubts);
  }
  return fmt::format("{}", fmt::join(doubts, ""));
}

}  // namespace belay::toolchain
