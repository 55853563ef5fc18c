// The part of a kernel library that Belay writes: it calls the author's entry with the launch's arguments.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "belay/abi/build_switches.h"
#include "belay/abi/kernel/device.h"
#include "belay/abi/kernel/hooks.h"

namespace belay::kernel {

// Exported by each kernel library, as `belay_kernel_entry`.
struct Entry {
  void (*call)(uint8_t* const* arguments);
  size_t parameter_count;
  const SourceFunction* not_inline;
  uint8_t switches;       // of BuildSwitch
  const char* unchecked;  // what the build had to give up
};

template <auto Function, typename... Parameters, size_t... Index>
BELAY_UNHOOKED void call_entry(void (* /*signature*/)(Parameters...), [[maybe_unused]] uint8_t* const* arguments,
                               std::index_sequence<Index...> /*indices*/) {
  Function(reinterpret_cast<Parameters>(arguments[Index])...);
}

template <typename... Parameters>
constexpr size_t parameter_count(void (* /*signature*/)(Parameters...)) {
  return sizeof...(Parameters);
}

template <auto Function>
constexpr Entry make_entry(const SourceFunction* not_inline, uint8_t switches, const char* unchecked) {
  return {[](uint8_t* const* arguments) {
            call_entry<Function>(Function, arguments, std::make_index_sequence<parameter_count(Function)>());
          },
          parameter_count(Function), not_inline, switches, unchecked};
}

}  // namespace belay::kernel
