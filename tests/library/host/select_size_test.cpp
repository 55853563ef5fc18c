#include "support/reference.h"
#include "tiling/tiling_api.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace belay::test {
namespace {

using namespace AscendC;

ge::Shape shape_of(std::string_view text) {
  std::vector<int64_t> dimensions;
  for (const std::string_view dimension : split(text, 'x')) dimensions.push_back(*parse_number<int64_t>(dimension));
  return ge::Shape(dimensions);
}

TEST(SelectSize, EqualsTheVendorsOnEveryRecordedCall) {
  BELAY_ROWS_OR_SKIP(rows, "tmp_size.csv");
  std::set<std::string> functions;
  for (const Row& row : rows) {
    const std::string& function = row.at("function");
    if (!function.starts_with("GetSelect")) continue;
    functions.insert(function);
    std::vector<std::string_view> values;
    for (const std::string_view argument : split(row.at("args"), ';')) values.push_back(split(argument, '=')[1]);
    const auto call = [&](auto size_function, auto&... results) {
      return size_function(shape_of(values[0]), shape_of(values[1]), *parse_number<uint32_t>(values[2]),
                           shape_of(values[3]), *parse_number<uint32_t>(values[4]), values[5] == "1", results...);
    };
    const bool old = function.starts_with("GetSelectWithBytesMask");
    if (function.ends_with("MaxMinTmpSize")) {
      uint32_t largest = 0;
      uint32_t smallest = 0;
      call(old ? GetSelectWithBytesMaskMaxMinTmpSize : GetSelectMaxMinTmpSize, largest, smallest);
      EXPECT_EQ(fmt::format("{} {}", largest, smallest), row.at("max") + " " + row.at("min")) << row.at("args");
    } else if (function.ends_with("MinTmpSize")) {
      EXPECT_EQ(std::to_string(call(old ? GetSelectWithBytesMaskMinTmpSize : GetSelectMinTmpSize)), row.at("ret"))
          << row.at("args");
    } else {
      EXPECT_EQ(std::to_string(call(old ? GetSelectWithBytesMaskMaxTmpSize : GetSelectMaxTmpSize)), row.at("ret"))
          << row.at("args");
    }
  }
  EXPECT_EQ(functions.size(), 6U);
}

TEST(SelectSize, GivesTheDocumentedFigures) {
  EXPECT_EQ(GetSelectMaxTmpSize(shape_of("64x128"), shape_of("1"), 2, shape_of("64x128"), 1, false), 16896U);
  EXPECT_EQ(GetSelectMinTmpSize(shape_of("64x128"), shape_of("1"), 2, shape_of("64x128"), 1, false), 8704U);
}

TEST(SelectSize, NeverWrapsToASmallSize) {
  EXPECT_EQ(GetSelectMaxTmpSize(shape_of("65536x32768"), shape_of("1"), 2, shape_of("65536x32768"), 1, true),
            UINT32_MAX);
}

}  // namespace
}  // namespace belay::test
