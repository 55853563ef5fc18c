// One call of the high-level API while it runs. It holds the call to its contract, and issues its reads and writes as
// instructions at the author's line, so that the checker judges them like any others.
#pragma once

#include <functional>
#include <initializer_list>
#include <span>

#include "belay/abi/kernel/library.h"
#include "kernel/vector/vector_unit.h"
#include "library/catalog.h"

namespace belay::library {

using isa::Operand;
using kernel::LibraryCall;
using kernel::Matrix;
using kernel::View;

// Both are given references, since a lambda that captures much would be copied to the heap.
using Steps = std::function<void(Arrays results, Arrays sources)>;
template <typename Number>
using Arithmetic = std::function<void(Numbers<Number> results, Numbers<Number> sources)>;

using Operands = std::initializer_list<Operand>;

constexpr uint64_t kPieceLanes = 1024;  // a few arrays of this many fit the first-level cache
constexpr uint64_t kWholeRows = UINT32_MAX;

// On the cube side of a mixed launch, where CANN compiles vector work out.
inline bool is_skipped() { return kernel::Core::current().skips_vector_work(); }

// Even a tensor that was never given memory has a type.
inline bool is_given(const View& view) { return view.space != isa::Space::kNone || view.type != DataType::kOther; }

inline View from_element(const View& view, uint64_t index) {
  return view.space == isa::Space::kUnified ? kernel::advanced(view, size_bytes(view.type, index), view.type) : view;
}

// For an operand that lies inside a tensor, or is a few results.
inline Operand unaligned(Operand operand) {
  operand.alignment_bytes = static_cast<uint16_t>(size_bytes(operand.type));
  return operand;
}

class Routine {
 public:
  // Fails unless the chip has the call for `type`, and the views in `alike` have that type.
  Routine(const LibraryCall& call, DataType type, std::initializer_list<View> alike = {});

  bool is(Api api) const { return api == call.id; }
  Problem problem(uint64_t rows, uint64_t columns, DataType type) const;

  // ---- The contract. The message follows the call's name.
  template <typename... Args>
  void require(bool holds, fmt::format_string<Args...> format, Args&&... args) const {
    if (!holds)
      core.fail(call, rule::kLibraryContract, "{} {}", call.api, fmt::format(format, std::forward<Args>(args)...));
  }
  // A warning, for a demand that the chip often does without.
  template <typename... Args>
  void expect(bool holds, fmt::format_string<Args...> format, Args&&... args) const {
    if (!holds)
      core.report(call, rule::kLibraryContract, Severity::kWarning, "{} {}", call.api,
                  fmt::format(format, std::forward<Args>(args)...));
  }
  // Views that the call left out pass.
  void require_type(DataType type, std::initializer_list<View> views) const;
  void require_type_in(isa::TypeSet types, const View& view, const char* role) const;
  // Rows hold 1 to `pitch` elements, and each starts a block.
  void require_rows(const Matrix& shape, DataType type) const;
  uint64_t count(int64_t elements) const;

  // Takes the call's scratch, or else free UB, and overwrites as much as CANN would use. From here on, an operand in
  // those bytes is an error. Returns them.
  View take_scratch(const Scratch& need);
  // By the rule in the call's row.
  void take_scratch(uint64_t rows, uint64_t columns, DataType type) {
    take_scratch(row.scratch.bytes(problem(rows, columns, type)));
  }
  // With isReuseSource, CANN keeps its working values in the source. Of the routines in registers, only the sorts do.
  void spend(const Operand& src, Operands results);
  void spoil(const View& memory, uint64_t bytes);

  // ---- Operands
  Operand flat(const View& view, uint64_t elements) const { return rows(view, {1, elements, elements}); }
  Operand rows(const View& view, const Matrix& shape) const;
  // `elements` for each row, packed.
  Operand each(const View& view, uint64_t row_count, uint64_t elements = 1) const;
  // The same elements for every row.
  Operand shared(const View& view, const Matrix& shape) const { return rows(view, {shape.rows, shape.columns, 0}); }
  Operand columns(const View& view, const Matrix& shape) const;
  // With `step` elements from each lane to the next.
  Operand stepped(const View& view, const Matrix& shape, uint64_t step) const;

  // ---- Instructions. A lane of each result depends on that lane of each source; the steps see a row in pieces.
  void step_lanes(Operands results, Operands sources, const auto& steps, uint64_t piece_lanes = kPieceLanes) {
    step(isa::Opcode::kMapLanes, results, sources, std::cref(steps), piece_lanes);
  }
  // A row of each result depends on that row of each source.
  void step_rows(Operands results, Operands sources, const auto& steps) {
    step(isa::Opcode::kMapRows, results, sources, std::cref(steps), kWholeRows);
  }
  // The same two for exact arithmetic, which rounds only its results.
  template <typename Number = double>
  void map_lanes(Operands results, Operands sources, const auto& arithmetic) {
    map<Number>(isa::Opcode::kMapLanes, results, sources, std::cref(arithmetic));
  }
  template <typename Number = double>
  void map_rows(Operands results, Operands sources, const auto& arithmetic) {
    map<Number>(isa::Opcode::kMapRows, results, sources, std::cref(arithmetic));
  }
  void move(const Operand& dst, const Operand& src);
  void fill(const Operand& dst, double value);
  // Padding that CANN computes on is defined where the source's is.
  void carry_padding(const View& dst, const View& src, const Matrix& shape);

  kernel::Core& core;
  const LibraryCall& call;
  const ApiRow& row;
  bool takes_any_value = false;  // by an option that lifts the range on its page

 private:
  bool saturates() const;
  // Whether the chip computes it in registers, and so needs no memory beside its operands.
  bool is_spared() const;
  void step(isa::Opcode opcode, Operands results, Operands sources, const Steps& steps, uint64_t piece_lanes);
  template <typename Number>
  void map(isa::Opcode opcode, Operands results, Operands sources, const Arithmetic<Number>& arithmetic);
  void issue(isa::Opcode opcode, std::span<const Operand> outputs, std::span<const Operand> inputs,
             const isa::Function* function, bool computes = false);

  Operand scratch_;
};

bool overlap(const Operand& a, const Operand& b);

}  // namespace belay::library
