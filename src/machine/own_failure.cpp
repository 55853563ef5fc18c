#include "machine/own_failure.h"

#include <dlfcn.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <optional>

#include "machine/call_stack.h"
#include "machine/launch.h"

namespace belay::machine {
namespace {

void (*end_with_message)(std::string_view) = nullptr;
std::terminate_handler previous_handler = nullptr;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

// An exception that nothing catches leaves the stack as it was. The thrower is the first caller that is no library,
// and no standard template either: Belay's copy of one may be serving the author's code.
bool is_thrown_by_belay() {
  Dl_info front_end{};
  dladdr(reinterpret_cast<void*>(end_with_message), &front_end);
  bool is_past_throw = false;
  std::optional<bool> is_belays;
  walk_stack([&](void* address) {
    Dl_info frame{};
    if (dladdr(address, &frame) == 0) return true;
    const std::string_view symbol = frame.dli_sname == nullptr ? "" : frame.dli_sname;
    const std::string_view path = frame.dli_fname;
    const std::string_view module = path.substr(path.rfind('/') + 1);
    if (!is_past_throw) {
      is_past_throw = symbol == "__cxa_throw";
    } else if (!starts_with_any(module, {"libstdc++", "libfmt", "libasan", "libtsan"}) &&
               !starts_with_any(symbol, {"_ZSt", "_ZNSt", "_ZNKSt"})) {
      is_belays = starts_with_any(module, {"libbelay.", "libbelay_aclnn."}) || frame.dli_fbase == front_end.dli_fbase;
    }
    return !is_belays;
  });
  return is_belays.value_or(false);
}

void end_for(std::string_view reason, std::string_view detail = "") {
  char message[512];
  const char* end = fmt::format_to_n(message, sizeof(message), "{}{}{}", kOwnFailure, reason, detail).out;
  end_with_message({message, static_cast<size_t>(end - message)});
}

[[noreturn]] void on_terminate() {
  const bool is_own = is_thrown_by_belay();
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    // A kernel has no heap, so on a core this can only be for Belay.
    if (is_own || *current_core_name() != '\0') end_for("it is out of memory");
  } catch (const std::exception& failure) {
    if (is_own && dynamic_cast<const MisplacedCall*>(&failure) == nullptr)
      end_for("an internal error: ", failure.what());
  } catch (...) {  // NOLINT(bugprone-empty-catch): Belay throws nothing else that can come here
  }
  if (previous_handler != nullptr) previous_handler();
  std::abort();
}

}  // namespace

void divert_own_exceptions(void (*end)(std::string_view message)) {
  end_with_message = end;
  if (const std::terminate_handler previous = std::set_terminate(on_terminate); previous != on_terminate)
    previous_handler = previous;
}

void spare_address_space() {
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
}

}  // namespace belay::machine
