// Reading and rewriting a program's preprocessed source, and the arguments of `belay c++`.
#include "toolchain/program/program_source.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "toolchain/program/compiler_arguments.h"
#include "toolchain/program/kernel_type.h"

namespace belay::toolchain {
namespace {

using isa::KernelType;
using testing::ElementsAre;
using testing::HasSubstr;

// __global__ with no switch defined.
const std::string kGlobal = " __belay_kernel__(ASCENDC_CUBE_ONLY, HAVE_WORKSPACE, HAVE_TILING, ASCENDC_CPU_DEBUG) ";

std::string rewritten(const std::string& text) {
  const ProgramSource source(text);
  return source.to_standard_cpp(std::vector<kernel::Declarations>(source.kernels().size()), true, "Soc", 1);
}

std::vector<KernelType> types_in(const std::string& text) {
  const ProgramSource source(text);
  const auto uses = declarations_in(source);
  std::vector<KernelType> types;
  for (const kernel::Declarations& use : *uses) types.push_back(use.type());
  return types;
}

TEST(ProgramSource, ARawStringInALaunchKeepsItsValueAndTheLinesTheirNumbers) {
  const std::string text = rewritten("k<<<f(R\"x(a\nb)x\")>>>(second_line);");
  EXPECT_THAT(text, testing::MatchesRegex(R"(k *
 *\(second_line\).*f\("a\\012b"\)\);)"));
}

TEST(ProgramSource, LeavesStandardCppAlone) {
  EXPECT_TRUE(ProgramSource(R"cpp(const char* a = "k<<<1>>>()";
                                  auto b = R"(k<<<1>>>())";
                                  friend Out& operator<< <T>(Out&, A<B<C<T>>>(x));)cpp")
                  .is_plain());
}

TEST(ProgramSource, KeepsTheLinesOfALaunch) {
  const std::string text = "k<A<B>>\n<< <f(a >> 1),\n# 2 \"a.asc\" 3 4\n__null, s[0]>> >(\nx, {1, 2});\nnext";
  const std::string result = rewritten(text);
  EXPECT_EQ(std::ranges::count(result, '\n'), std::ranges::count(text, '\n'));
  EXPECT_THAT(result, HasSubstr("\n# 2 \"a.asc\" 3 4\n"));
  EXPECT_THAT(
      result,
      HasSubstr("x, {1, 2}), ::belay::program::start(::belay::SourceLocation::here(), f(a >> 1), __null, s[0]);"));
}

TEST(ProgramSource, CapturesEveryParameterThatHasAName) {
  EXPECT_THAT(
      rewritten("template <> " + kGlobal + R"(__attribute__((used)) void k<A, 1>(uint8_t* a, uint8_t*, const Foo,
      n::Foo, unsigned long, const n::Pair<int, B>& b, unsigned c = max(1, 2), float d[N], Rest... e) noexcept {})"),
      testing::AllOf(HasSubstr("[a, b, c, d, e...]()"), HasSubstr("{\"k\", ")));
}

TEST(ProgramSource, FindsTheWorkspace) {
  const auto workspace_of = [](const std::string& text) {
    const ProgramSource source(text);
    const auto& parameters = source.kernels().at(0).parameters;
    const auto found = std::ranges::find(parameters, true, &ProgramParameter::is_workspace);
    return found == parameters.end() ? "" : std::string(found->name);
  };
  EXPECT_EQ(workspace_of(kGlobal + "void k(T* a, T* b, T* c) {}"), "");
  EXPECT_EQ(workspace_of(kGlobal + "void k(T* __kfc_workspace__ a, T* b, T* c) {}"), "a");
  EXPECT_EQ(workspace_of("__belay_kernel__(1, 1) void k(T* a, T* b, T* c) {}"), "b");
  EXPECT_EQ(workspace_of("__belay_kernel__(1, HAVE_TILING) void k(T* a, T* b, T* c) {}"), "c");
}

TEST(ProgramSource, SurvivesSourceThatIsCutShort) {
  const std::string whole =
      "namespace n { __mix__(1, 2)" + kGlobal + "void k(A<B> a) { f(); } } void g() { k<<<1, 0>>>(a); }";
  for (size_t length = 0; length <= whole.size(); ++length) {
    const ProgramSource source(whole.substr(0, length));
    EXPECT_TRUE(declarations_in(source)) << length;
    EXPECT_GE(rewritten(whole.substr(0, length)).size(), length);
  }
}

TEST(KernelType, IsWhatTheKernelDeclares) {
  EXPECT_THAT(
      types_in("__cube__" + kGlobal + "void a() {}" + kGlobal + "__vector__ void b() { Mmad(); }" + kGlobal +
               "__mix__(1, 1) void c() {}" + kGlobal + "void d() { (void)KERNEL_TYPE_MIX_AIV_1_0; }"),
      ElementsAre(KernelType::kCubeOnly, KernelType::kVectorOnly, KernelType::kMix1To1, KernelType::kMixVector));
  const ProgramSource odd(kGlobal + "__mix__(2, 1) void k() {}");
  EXPECT_THAT(declarations_in(odd).failure().message, HasSubstr("__mix__ of k"));
}

TEST(KernelType, FollowsOnlyWhatEachKernelRefersTo) {
  const std::string classes = R"(namespace n {
      template <class T = int> class Cube final : Base { void Run(); };
      template <class T> AscendC::Result<T> Cube<T>::Run() { Mmad(); }
      struct Vector { TQue<TPosition::VECIN, 1> q; void Run() {} };
      using Product = AscendC::Matmul<A, B, C>; })";
  EXPECT_THAT(types_in(classes + kGlobal + "void a() { Cube<> op; op.Run(); }" + kGlobal +
                       "void b() { Vector op; op.Run(); }" + kGlobal + "void c() { Cube<> x; Vector y; }" + kGlobal +
                       "void d() { Product p; } __belay_kernel__(, HAVE_WORKSPACE) void e() { Product p; }"),
              ElementsAre(KernelType::kCubeOnly, KernelType::kVectorOnly, KernelType::kMix1To2, KernelType::kMix1To2,
                          KernelType::kCubeOnly));
}

TEST(KernelType, IgnoresTheSystemsHeaders) {
  EXPECT_THAT(types_in("# 1 \"/usr/x.h\" 1 3\nvoid f() { Mmad(); }\n# 2 \"a.asc\" 2\n" + kGlobal + "void a() { f(); }" +
                       "\n# 1 \"mine.h\" 1\nvoid g() { Mmad(); }\n# 3 \"a.asc\" 2\n" + kGlobal + "void b() { g(); }"),
              ElementsAre(KernelType::kVectorOnly, KernelType::kCubeOnly));
}

TEST(CompilerArguments, TakesTheVendorsSpellings) {
  const auto parsed =
      parse_compiler_arguments({"--npu-arch=dav-3002", "-dc", "-I", "a b", "-DX=1", "-O2", "-x", "asc", "k.cpp",
                                "-xnone", "m.CPP", "-mllvm", "-cce-x", "--cce-auto-sync=off", "-l", "dl", "-oout"});
  ASSERT_TRUE(parsed);
  EXPECT_EQ(parsed->soc->name, "Ascend310B1");
  EXPECT_EQ(parsed->stage, Stage::kObject);
  EXPECT_EQ(parsed->output, "out");
  EXPECT_FALSE(parsed->auto_sync);
  EXPECT_THAT(parsed->preprocessor_flags, ElementsAre("-I", "a b", "-DX=1"));
  EXPECT_THAT(parsed->flags, ElementsAre("-O2"));
  using Kind = CompilerArguments::Input::Kind;
  std::vector<Kind> kinds;
  for (const auto& input : parsed->inputs) kinds.push_back(input.kind);
  EXPECT_THAT(kinds, ElementsAre(Kind::kAscendC, Kind::kCpp, Kind::kOther, Kind::kOther));
}

TEST(CompilerArguments, AnArchitectureStandsForItsUsualPart) {
  for (const auto& [name, part] : {std::pair{"dav-1001", "Ascend910A"},
                                   {"dav-2002", "Ascend310P3"},
                                   {"DAV-2201", "Ascend910B1"},
                                   {"dav-3510", "Ascend950PR_9599"}})
    EXPECT_EQ(parse_compiler_arguments({"--npu-arch", name})->soc->name, part);
}

TEST(CompilerArguments, NamesWhatItRefuses) {
  const auto refusal = [](const Command& words) { return parse_compiler_arguments(words).failure().message; };
  EXPECT_THAT(refusal({"--npu-arch=dav-9"}), HasSubstr("dav-2201"));
  EXPECT_THAT(refusal({"a.asc", "-o"}), HasSubstr("-o needs a value"));
}

}  // namespace
}  // namespace belay::toolchain
