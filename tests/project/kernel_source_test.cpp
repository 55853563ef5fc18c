#include "project/kernel_source.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "project/tokens.h"

#include <algorithm>

namespace belay::project {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> entries_in(std::string_view source) {
  std::vector<std::string> found;
  for (const KernelEntry& entry : find_entries(source))
    found.push_back(fmt::format("{}{}:{}", entry.scope, entry.name, entry.line));
  return found;
}

TEST(KernelSource, FindsEntriesOnlyInCode) {
  EXPECT_THAT(entries_in(R"source(// __global__ void a() {} \
__global__ void b() {}
/* __global__ void c() */ const char* text = "__global__ void d(\"", *raw = R"x(" __global__ void e()x";
#define KERNEL __global__ void f(
int big = 1'000; char quote = '"';
namespace outer::inner { struct S {}; extern "C" { __global__ __attribute__((aiv)) __aicore__ void
  sqrt(GM_ADDR x) {} } }
__global__ void last(GM_ADDR x);
__global__ void last(GM_ADDR x) {})source"),
              ElementsAre("outer::inner::sqrt:7", "last:8"));
}

TEST(KernelSource, FindsAnEntryBehindALibrarysMacro) {
  EXPECT_THAT(entries_in("KERNEL_API void elu(GM_ADDR x) {}\n__aicore__ KERNEL_INLINE void part(GM_ADDR x) {}\n"
                         "KERNEL_INLINE void other(int x) {}"),
              ElementsAre("elu:1"));
}

TEST(KernelSource, PrefersTheChipsFormOfATemplate) {
  const auto forms_under = [](const std::string& directive) {
    return entries_in(directive + " __CCE_KT_TEST__\ntemplate <typename T>\n__global__ void f() {}\n#else\n" +
                      "template <int N>\n__global__ void f() {}\n#endif");
  };
  EXPECT_THAT(forms_under("#ifdef"), ElementsAre(testing::StartsWith("f:6")));
  EXPECT_THAT(forms_under("#ifndef"), ElementsAre(testing::StartsWith("f:3")));
}

TEST(KernelSource, RenamesEntriesAndEmptiesLaunchHelpers) {
  const std::string source =
      "\xEF\xBB\xBF__global__ void div(GM_ADDR x) { puts(\"div<<<1>>>\"); sqrt(2); }\r\n"
      "#ifndef ASCENDC_CPU_DEBUG\r\n"
      "void div_do(GM_ADDR x) {\r\n"
      "  if (x) { stale<<<8,\r\n nullptr>>>(y); }\r\n"
      "#endif\r\n"
      "}\r\n"
      "void spaced() { stale << <8>> >(); }\r\n"
      "template <> Log& operator<<<int>(Log& log, int) { return log; }\r\n";
  const std::string rewritten = to_standard_cpp(source);
  EXPECT_THAT(rewritten,
              testing::StartsWith("__global__ void belay_entry_div(GM_ADDR x) { puts(\"div<<<1>>>\"); sqrt(2); }"));
  EXPECT_THAT(rewritten, Not(HasSubstr("stale")));
  EXPECT_THAT(rewritten, HasSubstr("#endif"));
  EXPECT_THAT(rewritten, HasSubstr("return log;"));
  EXPECT_EQ(std::ranges::count(rewritten, '\n'), std::ranges::count(source, '\n'));
}

TEST(KernelSource, SurvivesEveryTruncation) {
  const std::string source = "namespace n { /* c */ __global__ void k() { R\"d(x)d\"; 'a'; \"\\\"\"; k<<<1>>>(); } }";
  for (size_t length = 0; length <= source.size(); ++length)
    EXPECT_GE(to_standard_cpp(source.substr(0, length)).size(), length);
}

TEST(IncludedNames, AtTheStartEndAtAnyOtherCode) {
  for (const std::string between : {"#define A 1", "#if 0", "int a;"}) {
    const std::string source = "// #include <no>\n#include <a/b.h>\n#include \"c\"\n" + between + "\n#include \"d\"\n";
    EXPECT_THAT(included_names(source), testing::ElementsAre("a/b.h", "c", "d"));
    EXPECT_THAT(included_names(source, true), testing::ElementsAre("a/b.h", "c")) << between;
  }
}

}  // namespace
}  // namespace belay::project
