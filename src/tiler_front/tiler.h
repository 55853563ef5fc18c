// What `belay tile matmul` and its like need to know about a tiler. TilerCommand does the parsing and the printing.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "belay/tiling/chip.h"
#include "belay/tiling/estimate.h"

namespace belay::tiler_front {

struct TilerOption {
  std::string name;  // the option without its dashes, and the column of a CSV file
  std::string type;  // for the help; empty for a flag
  std::string help;
};

// Also takes 512.0 and 5.12E+02, as data frames and spreadsheets write them, but neither 4.000, which may be 4000,
// nor 1.2E+07, which may have been rounded.
std::optional<int64_t> parse_whole_number(std::string_view text);

// One problem, from the command line or from a row of a CSV file.
class TilerRequest {
 public:
  tiling::Chip chip;
  std::map<std::string, std::string> values;  // by option; absent ones are left out
  std::map<std::string, int64_t> pins;        // by field, spelt as in Tiler::pinnable_fields

  bool wants_runners_up = true;

  bool has(const std::string& name) const { return values.count(name) != 0; }
  Result<bool> flag(const std::string& name) const;
  // `count` integers with commas between them, or one that stands for all. An error if it is absent.
  Result<std::vector<int64_t>> integers(const std::string& name, size_t count) const;
  // The index of the value among `choices`, in any letter case; `otherwise` if it is absent.
  Result<size_t> choice(const std::string& name, const std::vector<std::string>& choices, size_t otherwise) const;
};

using NamedNumbers = std::vector<std::pair<std::string, int64_t>>;

struct RunnerUp {
  std::string description;
  tiling::Estimate estimate;
};

// A tiling as the matrix product that its page draws.
struct Picture {
  using Sizes = std::array<int64_t, 3>;  // M, N and K, in elements

  std::array<const char*, 3> names{"A", "B", "C"};
  Sizes whole{};
  Sizes share{};
  Sizes base{};
  Sizes a_in_l1{};  // of one copy
  Sizes b_in_l1{};
};

struct TilerReport {
  std::string refusal;  // if not empty, there is no tiling and the rest is unset
  NamedNumbers fields;  // every field of the CANN struct, in order
  NamedNumbers split;   // how many shares each axis is cut into
  int64_t block_dim = 1;
  Picture picture;
  tiling::BufferBytes used;
  tiling::Estimate estimate;
  std::vector<RunnerUp> runners_up;
};

struct Tiler {
  std::string name;
  std::string help;
  std::string struct_name;
  std::vector<TilerOption> options;  // besides those that every tiler has
  std::vector<std::string> fields;
  std::vector<std::string> pinnable_fields;
  // An error is bad usage. A problem that has no tiling is a report with a refusal.
  std::function<Result<TilerReport>(const TilerRequest&)> solve;
};

// Each pin is FIELD=INTEGER. The options' values are left to the caller.
Result<TilerRequest> request_for(const Tiler& tiler, const std::string& soc, const std::vector<std::string>& pins);

// Every tiler that the front ends offer.
const std::vector<Tiler>& tilers();
// Null if there is none.
const Tiler* find_tiler(std::string_view name);

}  // namespace belay::tiler_front
