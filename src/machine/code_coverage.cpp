#include "machine/code_coverage.h"

#include <link.h>

#include <algorithm>
#include <map>
#include <type_traits>

namespace belay::machine {

bool is_recording_coverage = false;

namespace {

// No two calls are closer than this.
constexpr uint64_t kCallBytes = 4;

struct CoveredLibrary {
  uint64_t address = 0;
  std::vector<uint32_t> slots;  // by call: 0 until it is met, and then its place in its list, from 1
  CodeCoverage found;
};

std::vector<CoveredLibrary*> covered_libraries;
// The comparison that no block has followed yet.
std::pair<CoveredLibrary*, uint32_t> open_comparison;

CoveredLibrary& covered_library(const std::string& path) {
  static std::map<std::string, CoveredLibrary> all;
  CoveredLibrary& library = all[path];
  library.found = {path};
  const auto measure = [](dl_phdr_info* module, size_t /*size*/, void* state) {
    auto& own = *static_cast<CoveredLibrary*>(state);
    if (own.found.library != module->dlpi_name) return 0;
    own.address = module->dlpi_addr;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
        own.slots.resize((segment.p_vaddr + segment.p_memsz) / kCallBytes + 1);
    }
    return 1;
  };
  if (library.slots.empty()) dl_iterate_phdr(measure, &library);
  return library;
}

CoveredLibrary* library_at(uint64_t address) {
  for (CoveredLibrary* library : covered_libraries) {
    if ((address - library->address) / kCallBytes < library->slots.size()) return library;
  }
  return nullptr;
}

uint64_t distance_from_zero(int64_t value) { return value < 0 ? -static_cast<uint64_t>(value) : value; }

void note_comparison(uint64_t return_address, CodeCoverage::Relation relation, int64_t difference) {
  CoveredLibrary* library = library_at(return_address);
  if (library == nullptr) return;
  const auto offset = static_cast<uint32_t>(return_address - library->address);
  std::vector<CodeCoverage::Comparison>& comparisons = library->found.comparisons;
  uint32_t& slot = library->slots[offset / kCallBytes];
  if (slot == 0) {
    comparisons.push_back({offset, 0, difference});
    slot = comparisons.size();
  }
  CodeCoverage::Comparison& comparison = comparisons[slot - 1];
  comparison.relations |= relation;
  if (distance_from_zero(difference) < distance_from_zero(comparison.nearest)) comparison.nearest = difference;
  open_comparison = {library, slot};
}

// The compiler tests a range by one unsigned comparison, so the difference wraps as the operands do.
template <typename T>
[[gnu::always_inline]] inline void compare(T left, T right) {
  using enum CodeCoverage::Relation;
  if (!is_recording_coverage) return;
  const auto return_address = reinterpret_cast<uint64_t>(__builtin_return_address(0));
  if constexpr (std::is_floating_point_v<T>) {
    note_comparison(return_address, left < right ? kLess : left == right ? kEqual : kGreater, 0);
  } else {
    const auto difference = static_cast<std::make_signed_t<T>>(left - right);
    note_comparison(return_address, difference < 0 ? kLess : difference == 0 ? kEqual : kGreater, difference);
  }
}

}  // namespace

CoverageRecording::CoverageRecording(const std::vector<std::string>& libraries) {
  for (const std::string& path : libraries) {
    if (!path.empty()) covered_libraries.push_back(&covered_library(path));
  }
  is_recording_coverage = !covered_libraries.empty();
}

std::vector<CodeCoverage> CoverageRecording::finish() {
  is_recording_coverage = false;
  open_comparison = {};
  std::vector<CodeCoverage> all;
  for (CoveredLibrary* library : std::exchange(covered_libraries, {})) {
    for (const uint32_t offset : library->found.blocks) library->slots[offset / kCallBytes] = 0;
    for (const auto& comparison : library->found.comparisons) library->slots[comparison.offset / kCallBytes] = 0;
    all.push_back(std::move(library->found));
  }
  return all;
}

void note_block(uint64_t return_address) {
  CoveredLibrary* library = library_at(return_address);
  if (library == nullptr) return;
  const auto offset = static_cast<uint32_t>(return_address - library->address);
  if (std::exchange(library->slots[offset / kCallBytes], 1) == 0) library->found.blocks.push_back(offset);
  if (open_comparison.first != library) return;
  auto& [first, second] = library->found.comparisons[std::exchange(open_comparison, {}).second - 1].successors;
  (first == 0 || first == offset ? first : second) = offset;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's --wrap chooses these names
extern "C" {

void __wrap___sanitizer_cov_trace_pc() {
  if (is_recording_coverage) note_block(reinterpret_cast<uint64_t>(__builtin_return_address(0)));
}

#define BELAY_COMPARISON_HOOK(name, Operand) \
  void __wrap___sanitizer_cov_trace_##name(Operand left, Operand right) { compare(left, right); }
BELAY_COMPARISON_HOOK(cmp1, uint8_t)
BELAY_COMPARISON_HOOK(cmp2, uint16_t)
BELAY_COMPARISON_HOOK(cmp4, uint32_t)
BELAY_COMPARISON_HOOK(cmp8, uint64_t)
BELAY_COMPARISON_HOOK(const_cmp1, uint8_t)
BELAY_COMPARISON_HOOK(const_cmp2, uint16_t)
BELAY_COMPARISON_HOOK(const_cmp4, uint32_t)
BELAY_COMPARISON_HOOK(const_cmp8, uint64_t)
BELAY_COMPARISON_HOOK(cmpf, float)
BELAY_COMPARISON_HOOK(cmpd, double)
#undef BELAY_COMPARISON_HOOK

// Each of its cases starts a block.
void __wrap___sanitizer_cov_trace_switch() {}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace belay::machine
