// The template arguments of a kernel's entry, from the numbers that its tiling key holds.
#pragma once

#include "basic_api/launch.h"
#include "belay/abi/host/template_key.h"

#ifdef BELAY_OPERATOR_KERNEL
namespace belay::template_key {

template <uint64_t Dtype, typename... Candidates>
struct FirstOf {
  static_assert(sizeof...(Candidates) != 0, "Belay has no C++ type for this ASCENDC_TPL_DATATYPE value");
};

template <uint64_t Dtype, typename First, typename... Others>
struct FirstOf<Dtype, First, Others...>
    : std::conditional_t<static_cast<uint64_t>(kernel::data_type_of<First>()) == Dtype, std::common_type<First>,
                         FirstOf<Dtype, Others...>> {};

template <uint64_t Dtype>
using Type = typename FirstOf<Dtype, float, half, bfloat16_t, double, bool, int8_t, uint8_t, int16_t, uint16_t, int32_t,
                              uint32_t, int64_t, uint64_t, int4b_t, kernel::Complex<half>, kernel::Complex<float>,
                              fp::Narrow<DataType::kFloat8E4M3>, fp::Narrow<DataType::kFloat8E5M2>,
                              fp::Narrow<DataType::kFloat8E8M0>, fp::Narrow<DataType::kHifloat8>,
                              fp::Narrow<DataType::kFloat4E2M1>, fp::Narrow<DataType::kFloat4E1M2>>::type;

// Converts to whichever integer, bool or enumeration the parameter is.
template <uint64_t Number>
struct Value {
  template <typename T>
  constexpr operator T() const {
    return static_cast<T>(Number);
  }
};

template <int Number, typename = decltype(published(Slot<Number>()))>
constexpr const List* list_at(int /*preferred*/) {
  return published(Slot<Number>());
}

template <int Number>
constexpr const List* list_at(...) {
  return nullptr;
}

struct EntryLists {
  const List* declared = nullptr;
  const List* selections = nullptr;
};

// The last declaration that has a parameter for each of the entry's, and the selections that follow it. If
// none do, those before it.
template <int... Numbers>
constexpr EntryLists lists_for(size_t parameter_count, std::integer_sequence<int, Numbers...> /*numbers*/) {
  const List* const lists[] = {list_at<Numbers>(0)..., nullptr};
  EntryLists found;
  const List* last_selections = nullptr;
  for (const List* list : lists) {
    if (list == nullptr) continue;
    const bool fits = list->declared.size() == parameter_count || found.declared == nullptr ||
                      found.declared->declared.size() != parameter_count;
    if (list->declared.size() != 0 && fits) found = {list};
    if (list->declared.size() == 0 && found.selections == nullptr) found.selections = list;
    if (list->declared.size() == 0) last_selections = list;
  }
  if (found.selections == nullptr) found.selections = last_selections;
  return found;
}

template <uint64_t Chosen>
constexpr bool declare_type() {
  kernel::declare_type_for_key<Chosen != kNone, static_cast<KernelMetaType>(static_cast<uint8_t>(Chosen))>();
  return true;
}

}  // namespace belay::template_key
#endif
