// Turns the cube's moves into instructions. The basic API, Matmul and the convolution all issue through this.
#pragma once

#include <cstdint>

#include "kernel/core.h"

namespace belay::kernel {

// Rows that lie `pitch_bytes` apart.
struct Pitched {
  View view;
  uint64_t pitch_bytes = 0;
};

// A fractal matrix, from its first element on.
struct Fractals {
  View view;
  uint64_t row_group_pitch_bytes = isa::kFractalBytes;
  uint64_t column_group_pitch_bytes = 0;

  // Columns outermost, as L1 and L0B have it.
  static Fractals by_columns(const View& view, uint64_t rows);
  // As L0A has it on the core's chip.
  static Fractals in_l0a(const Core& core, const View& view, uint64_t rows, uint64_t columns);

  // `row` is a multiple of 16, and `column` of C0.
  Fractals from(uint64_t row, uint64_t column) const;
};

// The rows of C in L0C: `step` apart, and `pitch_rows` between groups of 16 columns.
struct Results {
  View view;
  uint64_t pitch_rows = 0;
  uint64_t step = 1;
};

inline View skipping(View view, uint64_t elements) {
  view.address += elements * size_bits(view.type) / 8;
  return view;
}

// The whole of a buffer that the library places itself.
View buffer_at(isa::Space space, uint64_t address, uint64_t bytes, DataType type);

// Where the scales of an operand in L0A or L0B lie.
View scales_beside(const Core& core, const View& l0);

// An operand that can only be in L0C. Shipped operators give one that has no buffer, and mean the start of L0C.
View in_l0c(Core& core, const Call& call, const char* operand, const View& view);

[[noreturn]] void refuse_path(Core& core, const Call& call, isa::Space dst, isa::Space src);

class CubeUnit {
 public:
  CubeUnit(Core& owner, const Call& caller) : core(owner), call(caller) {}

  void copy_rows(const Pitched& dst, const Pitched& src, uint64_t rows, uint64_t row_bytes) const;
  // Each row goes out in blocks, `block_pitch_bytes` apart, and zeros fill its last one.
  void scatter_rows(const Pitched& dst, uint64_t block_pitch_bytes, const Pitched& src, uint64_t rows,
                    uint64_t row_bytes) const;
  // The same, where the source's pitch lies between its columns.
  void scatter_columns(const Pitched& dst, uint64_t block_pitch_bytes, const Pitched& src, uint64_t rows,
                       uint64_t columns) const;
  void fill(const Pitched& dst, uint64_t rows, uint64_t row_bytes, uint64_t value) const;
  // Into the bias table, which holds 32-bit values.
  void copy_bias(const View& dst, const View& src, uint64_t count) const;

  // Whole fractals that cover the source's rows and columns.
  void copy(const Fractals& dst, const Fractals& src, uint64_t rows, uint64_t columns) const;
  void transpose(const Fractals& dst, const Fractals& src, uint64_t rows, uint64_t columns) const;
  void unfold(const Fractals& dst, const View& image, const isa::Window& window, uint64_t padding) const;

  // `b` is N rows of K. `bias` is read only if the product starts from it.
  void multiply(const View& c, const Fractals& a, const Fractals& b, const View& bias, isa::Product product,
                uint8_t unit_flag = 0) const;

  struct Store {
    View scales;  // absent, immediate, or one for each column
    isa::Reduction atomic = isa::Reduction::kNone;
    DataType atomic_type = DataType::kOther;
    uint8_t unit_flag = 0;
    isa::Pipe pipe = isa::Pipe::kFixpipe;
  };
  void write_out(const Pitched& dst, const Results& src, isa::WriteOut shape, const Store& store) const;

  // Order between the library's own steps: `to` waits for what `from` had done at the slot's last signal.
  void signal(isa::Pipe from, isa::Pipe to, uint32_t slot) const;
  void wait(isa::Pipe from, isa::Pipe to, uint32_t slot, uint8_t mode = 0) const;
  void order(isa::Pipe from, isa::Pipe to) const;

  using Work = isa::event::LibraryWork::Kind;
  void announce(Work kind, bool has_constant_tiling = false) const {
    core.announce(isa::event::LibraryWork{kind, call.api, call.where, has_constant_tiling});
  }

  // An error of the call, after which going on is meaningless.
  template <typename... Args>
  [[noreturn]] void fail(Rule rule, fmt::format_string<Args...> format, Args&&... args) const {
    core.fail(call, rule, format, std::forward<Args>(args)...);
  }

  Core& core;
  Call call;

 private:
  isa::Operand rows_of(const Pitched& side, uint64_t rows, uint64_t row_bytes) const;
  isa::Operand fractals_of(const Fractals& matrix, uint64_t rows, uint64_t columns) const;
  void move(isa::Opcode opcode, const isa::Operand& dst, const isa::Operand& src) const;
};

}  // namespace belay::kernel
