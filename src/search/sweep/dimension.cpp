#include "search/sweep/dimension.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/shape.h"
#include "base/text.h"
#include "project/tokens.h"

namespace belay::search {
namespace {

constexpr int kMaxDepth = 32;

std::optional<int64_t> parse_size(std::string_view text) {
  const size_t caret = text.find('^');
  auto value = parse_number<long double>(text.substr(0, caret));
  if (value && caret != std::string_view::npos) {
    const auto exponent = parse_number<uint8_t>(text.substr(caret + 1));
    value = exponent ? std::optional(std::pow(*value, *exponent)) : std::nullopt;
  }
  const bool is_size = value && *value >= 0 && *value <= kMaxElements && *value == std::floor(*value);
  return is_size ? std::optional(static_cast<int64_t>(*value)) : std::nullopt;
}

size_t word_length(std::string_view text) {
  return std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }) - text.begin();
}

class Evaluator {
 public:
  using Value = std::optional<long double>;

  Evaluator(std::string_view text, const Bindings& names, bool is_real)
      : rest_(text), names_(names), is_real_(is_real) {}

  Value run() {
    const Value value = chain("+-", 0);
    return trim(rest_).empty() ? value : std::nullopt;
  }

 private:
  static constexpr char kWholeDivision = 'd';

  // The symbol, or 0 if none of them is next.
  char take(std::string_view symbols) {
    rest_ = trim(rest_);
    if (rest_.empty() || symbols.find(rest_[0]) == std::string_view::npos) return 0;
    const bool is_doubled = rest_.starts_with("//");
    const char symbol = rest_[0] == '/' && (is_doubled || !is_real_) ? kWholeDivision : rest_[0];
    rest_.remove_prefix(is_doubled ? 2 : 1);
    return symbol;
  }

  static Value apply(char symbol, long double left, long double right) {
    if ((symbol == kWholeDivision || symbol == '%') && right <= 0) return std::nullopt;
    const long double result = symbol == '+'   ? left + right
                               : symbol == '-' ? left - right
                               : symbol == '*' ? left * right
                               : symbol == '/' ? left / right
                               : symbol == '%' ? std::fmod(left, right)
                                               : (left - std::fmod(left, right)) / right;
    return std::fabs(result) < 0x1p63L ? Value(result) : std::nullopt;
  }

  Value chain(std::string_view symbols, int depth) {
    const auto operand = [&] { return symbols == "+-" ? chain("*/%", depth) : factor(depth); };
    Value left = operand();
    for (char symbol = 0; left && (symbol = take(symbols)) != 0;) {
      const Value right = operand();
      left = right ? apply(symbol, *left, *right) : std::nullopt;
    }
    return left;
  }

  Value factor(int depth) {
    if (depth >= kMaxDepth) return std::nullopt;
    if (take("(") != 0) {
      const Value value = chain("+-", depth + 1);
      return take(")") != 0 ? value : std::nullopt;
    }
    if (is_real_) {
      long double number = 0;
      const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number).ptr;
      if (end != rest_.data() && std::isfinite(number)) return rest_.remove_prefix(end - rest_.data()), number;
      if (take("-") != 0) {
        const Value value = factor(depth + 1);
        return value ? Value(-*value) : std::nullopt;
      }
    }
    const std::string_view word = rest_.substr(0, word_length(rest_));
    rest_.remove_prefix(word.size());
    if ((word == "min" || word == "max") && take("(") != 0) {
      const Value left = chain("+-", depth + 1);
      const Value right = take(",") != 0 ? chain("+-", depth + 1) : std::nullopt;
      if (!left || !right || take(")") == 0) return std::nullopt;
      return word == "min" ? std::min(left, right) : std::max(left, right);
    }
    if (is_real_ && word == "sqrt") {
      const Value value = factor(depth + 1);
      return value >= 0 ? Value(std::sqrt(*value)) : std::nullopt;
    }
    const auto named = names_.value_of(word);
    return named ? named : parse_number<int64_t>(word);
  }

  std::string_view rest_;
  const Bindings& names_;
  bool is_real_;
};

}  // namespace

int64_t Dimension::count() const { return listed.empty() ? (high - low) / step + 1 : std::ssize(listed); }

int64_t Dimension::at(int64_t index) const { return listed.empty() ? low + index * step : listed[index]; }

int64_t Dimension::index_of(int64_t value) const {
  value = std::clamp(value, low, high);
  return listed.empty() ? (value - low) / step : std::ranges::upper_bound(listed, value) - listed.begin() - 1;
}

long double point_count(const std::vector<Dimension>& dimensions) {
  long double count = 1;
  for (const Dimension& dimension : dimensions) count *= dimension.count();
  return count;
}

std::vector<Point> all_points(const std::vector<Dimension>& dimensions) {
  std::vector<Point> points(static_cast<size_t>(point_count(dimensions)));
  for (size_t number = 0; number < points.size(); ++number) {
    for (auto rest = static_cast<int64_t>(number); const Dimension& dimension : dimensions) {
      points[number].push_back(dimension.at(rest % dimension.count()));
      rest /= dimension.count();
    }
  }
  return points;
}

Result<Dimension> parse_dimension(const cases::NamedText& named) {
  if (!project::is_identifier(named.name))
    return error("'{}' cannot name a dimension; use a word such as n", named.name);
  const Error misspelt = error(
      "'{0}={1}' is not NAME=LOW..HIGH, NAME=LOW..HIGH:STEP or NAME=A,B,C with whole numbers from 0 to 2^56 and LOW at "
      "most HIGH, such as {0}=1..4000000",
      named.name, named.text);
  const std::string_view text = named.text;
  if (const size_t dots = text.find(".."); dots != std::string_view::npos) {
    const size_t colon = std::min(text.find(':', dots), text.size());
    const auto low = parse_size(text.substr(0, dots));
    const auto high = parse_size(text.substr(dots + 2, colon - dots - 2));
    const auto step = colon == text.size() ? 1 : parse_size(text.substr(colon + 1));
    if (!low || !high || *low > *high || step.value_or(0) == 0) return misspelt;
    return Dimension{named.name, *low, *high - (*high - *low) % *step, *step};
  }
  std::vector<int64_t> values;
  for (const std::string_view piece : split(text, ',')) {
    const auto value = parse_size(piece);
    if (!value) return misspelt;
    values.push_back(*value);
  }
  if (values.empty()) return misspelt;
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return Dimension{named.name, values.front(), values.back(), 1, values};
}

std::string to_string(const Dimension& dimension) {
  if (!dimension.labels.empty()) return fmt::format("{}={}", dimension.name, fmt::join(dimension.labels, ","));
  if (!dimension.listed.empty()) return fmt::format("{}={}", dimension.name, fmt::join(dimension.listed, ","));
  return fmt::format("{}={}..{}{}", dimension.name, dimension.low, dimension.high,
                     dimension.step == 1 ? "" : fmt::format(":{}", dimension.step));
}

std::optional<int64_t> Bindings::value_of(std::string_view name) const {
  const auto found = std::ranges::find(dimensions_, name, &Dimension::name);
  if (found == dimensions_.end() && soc_ != nullptr && (name == "vector_cores" || name == "cube_cores"))
    return name == "cube_cores" ? soc_->cube_cores : soc_->vector_cores();
  return found == dimensions_.end() || !found->labels.empty() ? std::nullopt
                                                              : std::optional(point_[found - dimensions_.begin()]);
}

std::optional<int64_t> Bindings::evaluate(std::string_view expression) const {
  return Evaluator(expression, *this, false).run();
}

std::optional<double> Bindings::evaluate_real(std::string_view expression) const {
  return Evaluator(expression, *this, true).run();
}

std::string Bindings::substitute(std::string_view text) const {
  std::string result;
  while (!text.empty()) {
    const bool is_quoted = text[0] == '\'' || text[0] == '"';
    const size_t length =
        is_quoted ? std::min(text.find(text[0], 1), text.size() - 1) + 1 : std::max<size_t>(word_length(text), 1);
    const std::string_view word = text.substr(0, length);
    text.remove_prefix(length);
    const bool is_keyword_argument = trim(text).starts_with('=') && !trim(text).starts_with("==");
    const auto value = result.ends_with('.') || is_keyword_argument ? std::nullopt : value_of(word);
    result += value ? std::to_string(*value) : word;
  }
  return result;
}

std::string Bindings::to_string() const {
  std::vector<std::string> parts;
  parts.reserve(point_.size());
  for (size_t i = 0; i < point_.size(); ++i) {
    const Dimension& own = dimensions_[i];
    parts.push_back(
        fmt::format("{}={}", own.name, own.labels.empty() ? std::to_string(point_[i]) : own.labels[point_[i]]));
  }
  return list_or_none(parts);
}

std::string Bindings::keyword_arguments() const {
  std::string text;
  for (const Dimension& dimension : dimensions_) {
    if (const auto value = value_of(dimension.name))
      text += fmt::format("{}{}={}", text.empty() ? "" : ",", dimension.name, *value);
  }
  return text;
}

}  // namespace belay::search
