#include "base/data_type.h"

#include <gmock/gmock.h>

#include "graph/utils/type_utils.h"

namespace belay::test {
namespace {

using testing::HasSubstr;

TEST(DataTypes, EverySpellingNamesItsOwnRow) {
  for (const DataTypeRow& row : kDataTypes) {
    EXPECT_EQ(ge::TypeUtils::SerialStringToDataType(std::string(row.cann_name)), static_cast<ge::DataType>(row.type));
    if (!has_values(row.type)) continue;
    for (const std::string_view name : {row.name, row.cann_name, row.kernel_name})
      EXPECT_EQ(*parse_data_type(name), row.type) << name;
    if (row.kind == TypeKind::kComplex) continue;
    EXPECT_EQ(as_stored(row.type, 1), 1) << row.name;
  }
  EXPECT_EQ(*parse_data_type("FP16"), DataType::kFloat16);
  EXPECT_EQ(*parse_data_type("bf16"), DataType::kBfloat16);
  EXPECT_EQ(part_type(DataType::kComplex32), DataType::kFloat16);
  EXPECT_EQ(part_type(DataType::kComplex64), DataType::kFloat32);
  EXPECT_EQ(part_type(DataType::kComplex128), DataType::kFloat64);
}

TEST(DataTypes, AnOpaqueTypeHasANameAndASizeAndNoValues) {
  const auto fp6 = static_cast<DataType>(ge::DT_FLOAT6_E3M2);
  const uint8_t one = 0x38;
  EXPECT_EQ(name_of(fp6), "DT_FLOAT6_E3M2");
  EXPECT_EQ(size_bytes(fp6, 4), 3U);
  EXPECT_THROW(load_value(fp6, &one, 0), std::logic_error);
  EXPECT_THAT(parse_data_type("fp6_e3m2").failure().message, HasSubstr("not support the dtype DT_FLOAT6_E3M2"));
}

}  // namespace
}  // namespace belay::test
