#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "cases/expect/expression.h"
#include "numeric/numeric.h"

namespace belay::cases {
namespace {

using numeric::Operation;

constexpr size_t kChunkLanes = 2048;
constexpr int kMaxDepth = 64;
// Past half's range, NumPy versions disagree on whether a number widens the array.
constexpr double kLargestNumber = 65000;

// One step of a stack machine: push a tensor, push a number, or combine the top two.
struct Term {
  const Tensor* tensor = nullptr;
  std::optional<double> number;
  Operation operation = Operation::kAdd;
};

class Parser {
 public:
  Parser(std::string_view text, const Scope& scope) : rest_(text), scope_(scope) {}

  bool parse() { return sum(0) && trim(rest_).empty(); }
  std::vector<Term> terms;

 private:
  bool take(char symbol) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // Python works out numbers among themselves in double precision.
  bool combine(Operation operation) {
    const auto left = terms[terms.size() - 2].number;
    const auto right = terms.back().number;
    if (!left || !right) {
      terms.push_back({.operation = operation});
      return true;
    }
    terms.resize(terms.size() - 2);
    return push(operation == Operation::kAdd   ? *left + *right
                : operation == Operation::kSub ? *left - *right
                : operation == Operation::kMul ? *left * *right
                                               : *left / *right);
  }

  bool push(double number) {
    terms.push_back({.number = number});
    return std::abs(number) <= kLargestNumber;
  }

  bool sum(int depth) {
    if (!product(depth)) return false;
    for (bool adds = false; (adds = take('+')) || take('-');) {
      if (!product(depth) || !combine(adds ? Operation::kAdd : Operation::kSub)) return false;
    }
    return true;
  }

  bool product(int depth) {
    if (!factor(depth)) return false;
    for (bool multiplies = false; (multiplies = take('*')) || take('/');) {
      if (!factor(depth) || !combine(multiplies ? Operation::kMul : Operation::kDiv)) return false;
    }
    return true;
  }

  bool factor(int depth) {
    if (depth > kMaxDepth) return false;
    if (take('-')) return factor(depth + 1) && push(-1) && combine(Operation::kMul);
    if (take('(')) return sum(depth + 1) && take(')');
    if (!rest_.empty() && (std::isdigit(static_cast<unsigned char>(rest_[0])) != 0 || rest_[0] == '.')) {
      double number = 0;
      const auto [end, failure] = std::from_chars(rest_.begin(), rest_.end(), number);
      rest_ = {end, rest_.end()};
      return failure == std::errc{} && push(number);
    }
    const auto* end = std::ranges::find_if(rest_, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    const std::string name(rest_.begin(), end);
    rest_ = {end, rest_.end()};
    return push_name(name);
  }

  bool push_name(const std::string& name) {
    if (const auto tensors = scope_.tensors.find(name); tensors != scope_.tensors.end()) {
      if (tensors->second.size() != 1 || tensors->second[0]->index) return false;
      terms.push_back({tensors->second[0].get()});
      return true;
    }
    const auto attribute = scope_.attributes.find(name);
    if (attribute == scope_.attributes.end()) return false;
    const host::AttrValue& value = attribute->second;
    if (value.type == host::AttrType::kFloat && value.floats.size() == 1) return push(value.floats[0]);
    return value.type == host::AttrType::kInt && value.ints.size() == 1 && push(static_cast<double>(value.ints[0]));
  }

  std::string_view rest_;
  const Scope& scope_;
};

// The one type of all the tensors, if they have one that this file handles.
std::optional<TensorType> common_type(const std::vector<Term>& terms) {
  std::optional<TensorType> type;
  for (const Term& term : terms) {
    if (term.tensor == nullptr) continue;
    if (type && *type != term.tensor->type) return std::nullopt;
    type = term.tensor->type;
  }
  return type && !type->shape.empty() && is_floating(type->dtype) && type->dtype != DataType::kFloat64 ? type
                                                                                                       : std::nullopt;
}

}  // namespace

std::optional<Array> evaluate_arithmetic(std::string_view expression, const Scope& scope) {
  Parser parser(expression, scope);
  const auto type = parser.parse() ? common_type(parser.terms) : std::nullopt;
  if (!type) return std::nullopt;
  const DataType dtype = type->dtype == DataType::kFloat16 ? DataType::kFloat16 : DataType::kFloat32;
  Array result{{dtype, type->shape}};
  result.bytes.resize(result.type.bytes());

  std::vector<std::array<float, kChunkLanes>> stack(parser.terms.size());
  for (uint64_t done = 0, total = type->elements(); done < total; done += kChunkLanes) {
    const size_t lanes = std::min<uint64_t>(kChunkLanes, total - done);
    uint8_t* const out = &result.bytes[size_bytes(dtype, done)];
    auto top = stack.begin();
    for (const Term& term : parser.terms) {
      if (term.tensor != nullptr) {
        numeric::convert(DataType::kFloat32, (top++)->data(), type->dtype,
                         &term.tensor->bytes()[size_bytes(type->dtype, done)], lanes);
      } else if (term.number) {
        std::fill_n((top++)->begin(), lanes,
                    dtype == DataType::kFloat16 ? static_cast<float>(fp::Half(*term.number))
                                                : static_cast<float>(*term.number));
      } else {
        float* const left = (--top - 1)->data();
        numeric::apply(term.operation, DataType::kFloat32, left, left, top->data(), lanes);
        // NumPy rounds to the array's type after each operation.
        numeric::convert(dtype, out, DataType::kFloat32, left, lanes);
        numeric::convert(DataType::kFloat32, left, dtype, out, lanes);
      }
    }
    numeric::convert(dtype, out, DataType::kFloat32, stack[0].data(), lanes);
  }
  return result;
}

}  // namespace belay::cases
