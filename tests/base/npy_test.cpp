#include "base/npy.h"

#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

fs::path file_with(const Project& folder, const std::string& dictionary, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(dictionary.size());
  folder.write("a.npy", std::string("\x93NUMPY") + version + '\0' + length + dictionary + data);
  return folder.root() / "a.npy";
}

TEST(Npy, WritesWhatItReads) {
  const Project folder;
  for (const TensorType& type :
       {TensorType{DataType::kInt16, {2, 3}}, {DataType::kBfloat16, {6}}, {DataType::kFloat32, {3, 1, 1}}}) {
    const std::vector<int16_t> words{1, -2, 3, 4, 5, 6};
    const std::string file = folder.save("a.npy", type, words);
    EXPECT_EQ(read_npy_header(file)->type, type);
    EXPECT_EQ(read_npy_header(file)->data_offset_bytes % 64, 0U);
    EXPECT_EQ(load<int16_t>(file), words);
  }
}

TEST(Npy, WidensInt4WhichNumpyLacks) {
  EXPECT_THAT(load<int8_t>(Project().save("a.npy", {DataType::kInt4, {4}}, std::vector<uint8_t>{0x8F, 0x72})),
              ElementsAre(-1, -8, 2, 7));
}

TEST(Npy, ReadsBigEndianColumnMajorAndVersionTwo) {
  const Project folder;
  const std::string data("\0\1\0\4\0\2\0\5\0\3\0\6", 12);
  EXPECT_THAT(load<int16_t>(file_with(folder, R"({"shape": (2, 3), "fortran_order": True, "descr": ">i2"})", data, 2)),
              ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST(Npy, NamesWhatIsWrongWithAFile) {
  const Project folder;
  const auto failure = [&](const std::string& descr, const std::string& shape, const std::string& data) {
    const auto header = read_npy_header(
        file_with(folder, "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + "}", data));
    return header ? "" : header.failure().message;
  };
  EXPECT_EQ(failure("|u1", "()", "a"), "");
  EXPECT_THAT(failure("|u1", "(3,)", "ab"), HasSubstr("too short"));
  EXPECT_THAT(failure("|u1", "(1,)", "ab"), HasSubstr("too long"));
  EXPECT_THAT(failure("|O", "(1,)", "a"), HasSubstr("not a number type"));
  EXPECT_THAT(failure("|u1", "(-1,)", ""), HasSubstr("negative"));
  EXPECT_THAT(failure("<f8", "(4294967296, 4294967296)", ""), HasSubstr("limit"));
  EXPECT_THAT(failure("|u1", "(1", ""), HasSubstr("cut off"));
  folder.write("a.npy", "1,2,3");
  EXPECT_THAT(read_npy_header(folder.root() / "a.npy").failure().message, HasSubstr("raw file"));
}

TEST(Npy, RefusesEveryTruncation) {
  const Project folder;
  const std::string whole = *read_file(folder.save("a.npy", {DataType::kInt32, {2}}, std::vector{1, 2}));
  for (size_t length = 0; length < whole.size(); ++length) {
    folder.write("cut.npy", whole.substr(0, length));
    EXPECT_FALSE(read_npy_header(folder.root() / "cut.npy")) << length;
  }
}

TEST(Text, ShapesAndDtypesTakeTheUsualSpellings) {
  for (const char* text : {"8,2048", " 8, 2048 ", "[8,2048]", "(8, 2048,)"})
    EXPECT_THAT(*parse_shape(text), ElementsAre(8, 2048));
  for (const char* text : {"8x2048", "8,,2", "+-0", "1e3", "99999999999999999999"})
    EXPECT_FALSE(parse_shape(text)) << text;
  for (const char* text : {"float16", "FP16", "half", "DT_FLOAT16"})
    EXPECT_EQ(*parse_data_type(text), DataType::kFloat16);
}

TEST(Text, QuotedWordsSurviveTheShell) {
  const std::string word = "it's $(x) `y` \"z\" 中文 *";
  EXPECT_EQ(process::run_program({"sh", "-c", "printf %s " + shell_quote(word)})->output, word);
}

}  // namespace
}  // namespace belay::test
