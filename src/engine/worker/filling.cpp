#include "engine/worker/filling.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <atomic>
#include <cwchar>
#include <map>
#include <span>
#include <unordered_map>

#include "toolchain/local_variables.h"

namespace belay::engine {
namespace {

using toolchain::LocalVariable;

// Filling more would cost the time and the memory of pages that nothing may ever touch.
constexpr size_t kMaxFilledHeapBytes = size_t{1} << 20;

struct FilledLibrary {
  uintptr_t address = 0;
  uint64_t end_position = 0;  // of its variables
  std::vector<LocalVariable> variables;
};

struct FilledFunction {
  std::span<const LocalVariable> variables;
  uint64_t first_position = 0;
  std::atomic<uint64_t> frame_bytes = 0;  // from the frame pointer to the canonical frame address, once it is known
};

Filling the_filling;
std::map<std::string, FilledLibrary> filled_libraries;
std::unordered_map<uintptr_t, FilledFunction> filled_functions;
const FilledLibrary* allocating_library = nullptr;

void fill_with_word(uint8_t* start, uint64_t bytes, uint32_t word) {
  const auto begin = reinterpret_cast<uintptr_t>(start);
  const uint64_t head_bytes = std::min(bytes, -begin % sizeof(word));
  const uint64_t words = (bytes - head_bytes) / sizeof(word);
  const auto fill_bytes = [&](uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; ++i) start[i] = word >> 8 * ((begin + i) % sizeof(word));
  };
  fill_bytes(0, head_bytes);
  std::wmemset(reinterpret_cast<wchar_t*>(start + head_bytes), static_cast<wchar_t>(word), words);
  fill_bytes(head_bytes + words * sizeof(word), bytes);
}

// The unwinder gives each frame the canonical address of the one that it has called.
uintptr_t canonical_frame_address(uintptr_t running_at) {
  std::pair<uintptr_t, uintptr_t> search{running_at, 0};
  const auto step = [](_Unwind_Context* context, void* state) {
    auto& [wanted, found] = *static_cast<decltype(search)*>(state);
    if (wanted == 0) found = _Unwind_GetCFA(context);
    if (_Unwind_GetIP(context) == wanted) wanted = 0;
    return found == 0 ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &search);
  return search.second;
}

uint32_t word_for(const LocalVariable& variable, uint64_t position) {
  using enum LocalVariable::Kind;
  if (variable.kind == kHolder) return 0;
  const uint32_t word = variable.kind == kTilingField ? the_filling.field_word : the_filling.word_at(position);
  return variable.is_bool ? (word & 1) * 0x01010101 : word;  // any other byte is true, and so is its negation
}

void fill_variables(uintptr_t address, uintptr_t running_at, uint8_t* frame_pointer, uint8_t* stack_pointer) {
  const auto known = filled_functions.find(address);
  if (known == filled_functions.end()) return;
  FilledFunction& function = known->second;
  // An inlined copy announces itself too, in its caller's frame.
  if (running_at - address >= function.variables[0].function_end - function.variables[0].function_begin) return;
  if (function.frame_bytes == 0) {
    const uintptr_t frame_address = canonical_frame_address(running_at);
    if (frame_address == 0) return;
    function.frame_bytes = frame_address - reinterpret_cast<uintptr_t>(frame_pointer);
  }
  uint8_t* const bases[] = {frame_pointer + function.frame_bytes, frame_pointer, stack_pointer};
  uint64_t position = function.first_position;
  for (const LocalVariable& variable : function.variables) {
    fill_with_word(bases[static_cast<int>(variable.base)] + variable.offset_bytes, variable.bytes,
                   word_for(variable, position++));
  }
}

void fill_allocation(uint8_t* memory, size_t bytes, uintptr_t running_at) {
  fill_with_word(memory, std::min(bytes, kMaxFilledHeapBytes),
                 the_filling.word_at(allocating_library->end_position + running_at - 1 - allocating_library->address));
}

void attach(const std::string& path, uint64_t position, FilledLibrary& library) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  link_map* module = nullptr;
  dlinfo(handle, RTLD_DI_LINKMAP, &module);
  library.address = module->l_addr;
  library.variables = toolchain::local_variables(path);
  for (const LocalVariable& variable : library.variables) {
    FilledFunction& function = filled_functions[library.address + variable.function_begin];
    if (function.variables.empty()) function.first_position = position;
    function.variables = {&variable - function.variables.size(), &variable + 1};
    ++position;
  }
  library.end_position = position;
  *static_cast<decltype(&fill_variables)*>(dlsym(handle, "belay_on_entry")) = fill_variables;
  *static_cast<decltype(&fill_allocation)*>(dlsym(handle, "belay_on_allocation")) = fill_allocation;
}

}  // namespace

void use_filling(const Filling& filling, const std::vector<std::string>& libraries) {
  the_filling = filling;
  uint64_t position = Filling::kFirstVariable;
  for (const std::string& path : libraries) {
    if (path.empty()) continue;
    const auto [known, is_new] = filled_libraries.try_emplace(path);
    if (is_new) attach(path, position, known->second);
    position = known->second.end_position;
    allocating_library = &known->second;
  }
}

}  // namespace belay::engine
