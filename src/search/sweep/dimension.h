// The named dimensions of a sweep, and text that uses their names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arch/soc.h"
#include "cases/request.h"

namespace belay::search {

// Its values ascend, and are numbered from 0.
struct Dimension {
  std::string name;
  int64_t low = 0;
  int64_t high = 0;
  int64_t step = 1;
  std::vector<int64_t> listed;      // if not empty, the only values
  std::vector<std::string> labels;  // of an attribute: what each value, from 0, stands for

  int64_t count() const;
  int64_t at(int64_t index) const;
  // Of the largest value that is at most `value`, or else 0.
  int64_t index_of(int64_t value) const;
  int64_t snap(int64_t value) const { return at(index_of(value)); }
};

// One value for each dimension.
using Point = std::vector<int64_t>;

long double point_count(const std::vector<Dimension>& dimensions);

std::vector<Point> all_points(const std::vector<Dimension>& dimensions);

// LOW..HIGH, LOW..HIGH:STEP or A,B,C. A number may be written as 2^32 or 4e6.
Result<Dimension> parse_dimension(const cases::NamedText& named);

std::string to_string(const Dimension& dimension);

// The dimensions' names with their values at one point. With a SoC, there are also vector_cores and cube_cores.
class Bindings {
 public:
  Bindings(const std::vector<Dimension>& dimensions, const Point& point, const arch::Soc* soc = nullptr)
      : dimensions_(dimensions), point_(point), soc_(soc) {}

  // Of whole numbers and names, with + - * / %, min(), max() and brackets. Nothing for other text, an overflow or a
  // division by zero.
  std::optional<int64_t> evaluate(std::string_view expression) const;

  // The same with fractions, true division, // and sqrt().
  std::optional<double> evaluate_real(std::string_view expression) const;

  // Python text with each name that is a variable replaced by its value.
  std::string substitute(std::string_view text) const;

  // "m=3, n=17"
  std::string to_string() const;
  // The same without attributes, as a Python call takes them.
  std::string keyword_arguments() const;

  std::optional<int64_t> value_of(std::string_view name) const;

 private:
  const std::vector<Dimension>& dimensions_;
  const Point& point_;
  const arch::Soc* soc_;
};

}  // namespace belay::search
