#include <gmock/gmock.h>

#include "host/trace.h"
#include "support/reference.h"
#include "tiling/tiling_api.h"

namespace optiling {
constexpr int kThree = 3;

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint16_t, small);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint8_t, first);
TILING_DATA_FIELD_DEF_ARR(uint16_t, kThree, list);
TILING_DATA_FIELD_DEF(int8_t, odd);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(uint32_t, last);
END_TILING_DATA_DEF;
}  // namespace optiling

namespace belay::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(TilingData, ACopyThatSharesItsSourceWritesOnlyWhatItChanged) {
  optiling::Outer source;
  {
    optiling::Outer copy;
    copy.belay_share_fields_of(source);
    copy.inner.set_small(7);
    source.set_last(9);
  }
  EXPECT_EQ(source.inner.get_small(), 7);
  EXPECT_EQ(source.get_last(), 9U);
}

optiling::Outer filled() {
  optiling::Outer tiling;
  const uint16_t list[] = {2, 3, 4};
  tiling.set_first(1);
  tiling.set_list(list);
  tiling.set_odd(5);
  tiling.inner.set_small(6);
  tiling.set_last(7);
  return tiling;
}

TEST(TilingData, AlignsFieldsAndZeroesThePadding) {
  std::vector<uint16_t> words(17, 0xFFFF);
  EXPECT_EQ(filled().GetDataSize(), 32U);
  EXPECT_EQ(filled().SaveToBuffer(words.data(), 34), ge::GRAPH_SUCCESS);
  EXPECT_THAT(words, ElementsAre(1, 2, 3, 4, 5, 0, 0, 0, 6, 0, 0, 0, 7, 0, 0, 0, 0xFFFF));
}

TEST(TilingData, ACopyIsIndependentAndOutlivesItsSource) {
  auto source = std::make_unique<optiling::Outer>(filled());
  optiling::Outer copy = *source;
  source->get_list()[0] = 9;
  source->inner.set_small(9);
  source.reset();
  EXPECT_EQ(copy.get_list()[0], 2);
  EXPECT_EQ(copy.inner.get_small(), 6);
}

TEST(TilingData, ABufferThatIsTooSmallIsAnErrorAndIsLeftAlone) {
  std::vector<Finding> findings;
  host::Trace trace{[&](const Finding& finding) { findings.push_back(finding); }};
  const host::TraceScope scope(trace);
  std::vector<uint8_t> bytes(40, 0xEE);
  EXPECT_EQ(filled().SaveToBuffer(bytes.data(), 31), ge::GRAPH_FAILED);
  EXPECT_THAT(bytes, Each(0xEE));
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].rule, belay::rule::kTilingResultInvalid);
  EXPECT_EQ(findings[0].line, __LINE__ - 4);
}

TEST(TilingData, TheRawBufferRefusesToOverflow) {
  const auto storage = gert::TilingData::CreateCap(6);
  auto& buffer = *reinterpret_cast<gert::TilingData*>(storage.get());
  EXPECT_EQ(buffer.Append(uint32_t{1}), ge::GRAPH_SUCCESS);
  EXPECT_EQ(buffer.Append(uint32_t{2}), ge::GRAPH_FAILED);
  EXPECT_EQ(buffer.GetDataSize(), 4U);
}

TEST(TilingData, LibraryStructsHaveTheVendorsLayout) {
  BELAY_ROWS_OR_SKIP(rows, "layouts.csv");
  std::map<std::string, host::Field> layouts;
  std::map<std::string, std::pair<size_t, size_t>> plain;
#define BELAY_PLAIN(Type, name) plain[layout.struct_name + "." #name] = {offsetof(Plain, name), sizeof(Plain)};
#define BELAY_PLAIN_ARRAY(Type, count, name) BELAY_PLAIN(Type, name)
#define BELAY_DESCRIBE(Name)                                         \
  {                                                                  \
    using Plain = AscendC::tiling::Name;                             \
    host::Field& layout = layouts[#Name];                            \
    optiling::Name().belay_serialize(nullptr, &layout);              \
    BELAY_FIELDS_##Name(BELAY_PLAIN, BELAY_PLAIN_ARRAY, BELAY_PLAIN) \
  }
  BELAY_LIBRARY_TILINGS(BELAY_DESCRIBE)

  EXPECT_EQ(plain.size(), rows.size());
  for (const Row& row : rows) {
    const host::Field& layout = layouts.at(row.at("struct"));
    const auto field = std::ranges::find(layout.members, row.at("field"), &host::Field::name);
    ASSERT_NE(field, layout.members.end());
    const auto [kernel_offset, kernel_size] = plain.at(layout.struct_name + "." + field->name);
    // The table gives a nested struct's size without the padding at its end.
    const uint64_t field_bytes =
        field->members.empty() ? field->bytes : field->members.back().offset_bytes + field->members.back().bytes;
    EXPECT_EQ(fmt::format("{} {} {} {} {}", field->offset_bytes, field_bytes, layout.bytes, kernel_offset, kernel_size),
              fmt::format("{} {} {} {} {}", row.at("offset"), row.at("field_bytes"), row.at("total_size"),
                          row.at("kernel_offset"), row.at("kernel_sizeof")))
        << layout.struct_name << "." << field->name;
  }
}

}  // namespace
}  // namespace belay::test
