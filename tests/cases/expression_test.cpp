#include "cases/expect/expression.h"

#include <gmock/gmock.h>

#include "cases/attributes.h"
#include "cases/random_values.h"

namespace belay::cases {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum DataType;

TensorPtr random_tensor(const std::string& name, const TensorType& type, const TensorSpec& spec = {},
                        uint64_t seed = 0) {
  Request request;
  request.seed = seed;
  auto tensor =
      std::make_shared<Tensor>(Tensor{name, type, [&](const Tensor& own) { return draw_values(own, spec, request); }});
  EXPECT_TRUE(tensor->materialize());
  return tensor;
}

Scope scope_of(DataType dtype) {
  return {{{"x", {random_tensor("x", {dtype, {3, 1001}})}}, {"y", {random_tensor("y", {dtype, {3, 1001}})}}},
          {{"alpha", {.type = host::AttrType::kFloat, .floats = {0.1F}}}, {"n", {.ints = {3}}}}};
}

TEST(Expression, PlainArithmeticHasNumpysBits) {
  for (const DataType dtype : {kFloat16, kFloat32, kBfloat16}) {
    const Scope scope = scope_of(dtype);
    for (const char* expression : {"x*alpha+y", " -(x - 1/n) / (y*y + .7e-1) - -2*alpha*x "}) {
      const auto plain = evaluate_arithmetic(expression, scope);
      const auto numpy = evaluate_with_numpy({.text = expression}, scope, 60);
      ASSERT_TRUE(plain && numpy) << (numpy ? "" : numpy.failure().message);
      EXPECT_EQ(plain->type, numpy->type);
      EXPECT_TRUE(plain->bytes == numpy->bytes) << name_of(dtype) << ": " << expression;
    }
  }
}

TEST(Expression, AnythingElseIsLeftToNumpy) {
  const Scope scope = scope_of(kFloat32);
  for (const char* expression : {"x**2", "x//y", "exp(x)", "x.T", "x+z", "x+", "(x", "1", "x*1e9", "2x", ""})
    EXPECT_FALSE(evaluate_arithmetic(expression, scope)) << expression;
  EXPECT_FALSE(evaluate_arithmetic("x+y", scope_of(kInt32)));
  EXPECT_FALSE(evaluate_arithmetic(std::string(100000, '(') + "x", scope));
}

TEST(Expression, NumpySeesEveryKindOfAttribute) {
  Scope scope;
  scope.attributes = {{"lambda", {.type = host::AttrType::kBool, .ints = {1}}},
                      {"mode", {.type = host::AttrType::kString, .texts = {"it's \"a\"; $(b)"}}},
                      {"pads", {.type = host::AttrType::kListListInt, .lists = {{1, 2}, {3}}}}};
  EXPECT_THAT(evaluate_with_numpy({.text = "int8([lambda_ is True, len(mode), pads[1][0]])"}, scope, 60)->bytes,
              ElementsAre(1, 14, 3));
  EXPECT_THAT(evaluate_with_numpy({.text = "w + 1"}, scope, 60).failure().message, HasSubstr("lambda_, mode, pads"));
}

TEST(RandomValues, FollowTheSeedTheNameAndTheRange) {
  const auto draw = [](const std::string& name, uint64_t seed) {
    const TensorPtr tensor = random_tensor(name, {kInt8, {200}}, {.range = Range{name, 2.5, 5}}, seed);
    return std::vector(tensor->bytes().begin(), tensor->bytes().end());
  };
  const auto values = draw("x", 1);
  EXPECT_THAT(std::set(values.begin(), values.end()), ElementsAre(3, 4, 5));
  EXPECT_EQ(values, draw("x", 1));
  EXPECT_NE(values, draw("x", 2));
  EXPECT_NE(values, draw("y", 1));
}

TEST(RandomValues, FollowEachDistribution) {
  struct Law {
    const char* name;
    double mean;
    double deviation;
  };
  // On -3..3. The ends cut a little off the normal and Laplace laws.
  const Law laws[] = {{"uniform", 0, 1.732},   {"Normal", 0, 0.987},     {"beta", 0, 1.342},
                      {"laplace", 0, 0.686},   {"triangular", 0, 1.225}, {"relu", 0.75, 0.968},
                      {"sigmoid", 0.5, 0.315}, {"tanh", 0, 0.817},       {"softmax", 0.01, 0.0143}};
  for (const Law& law : laws) {
    const TensorSpec spec{.range = Range{"", -3, 3}, .distribution = *parse_distribution(law.name)};
    const Tensor tensor = *random_tensor("x", {kFloat32, {400, 100}}, spec);
    double sum = 0;
    double squares = 0;
    for (const float value : std::span(reinterpret_cast<const float*>(tensor.bytes().data()), 40000)) {
      ASSERT_LE(std::abs(value), 3);
      sum += value;
      squares += (value - law.mean) * (value - law.mean);
    }
    EXPECT_NEAR(sum / 40000, law.mean, 0.02 * law.deviation) << law.name;
    EXPECT_NEAR(std::sqrt(squares / 40000), law.deviation, 0.02 * law.deviation) << law.name;
  }
  EXPECT_THAT(parse_distribution("gauss").failure().message, HasSubstr("choose from: uniform, normal"));
}

TEST(Attributes, AreTypedByTheirDeclaration) {
  using enum host::AttrType;
  const auto parse = [](host::AttrType type, const char* text) {
    return parse_attribute({.name = "a", .value = {.type = type}}, text);
  };
  EXPECT_THAT(parse(kListInt, "[1, -1, 0]")->ints, ElementsAre(1, -1, 0));
  EXPECT_THAT(parse(kListInt, "")->ints, ElementsAre());
  EXPECT_THAT(parse(kListBool, "TRUE,0")->ints, ElementsAre(1, 0));
  EXPECT_THAT(parse(kString, "a,b")->texts, ElementsAre("a,b"));
  for (const char* text : {"1,2;3", "[[1, 2], [3]]"})
    EXPECT_THAT(parse(kListListInt, text)->lists, ElementsAre(ElementsAre(1, 2), ElementsAre(3)));
  EXPECT_FALSE(parse(kInt, "1.5"));
  EXPECT_FALSE(parse(kFloat, "1e99"));
  EXPECT_FALSE(parse(kBool, "maybe"));
}

}  // namespace
}  // namespace belay::cases
