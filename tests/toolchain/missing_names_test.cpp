// What Belay says when the compiler does not find a name.
#include "toolchain/missing_names.h"

#include <set>

#include "base/text.h"
#include "support/project.h"

namespace belay::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using toolchain::DocumentedName;

constexpr const char* kHeaders = R"(#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
)";

// Each as LINE NAME.
std::vector<std::string> notes_about(const std::string& source, const std::string& headers = kHeaders) {
  constexpr std::string_view kNote = ": note: Belay does not support ";
  const Project folder;
  folder.write("headers.h", headers);
  folder.write("a.cpp", source);
  const auto built = belay({"c++", "-fsyntax-only", "-include", folder.root() / "headers.h", folder.root() / "a.cpp"});
  EXPECT_NE(built.status, 0);
  std::vector<std::string> notes;
  for (std::string_view line : split(built.output, '\n')) {
    const size_t at = line.find(kNote);
    if (at == std::string_view::npos) continue;
    const std::string_view place = line.substr(0, at);
    line.remove_prefix(at + kNote.size());
    notes.push_back(fmt::format("{} {}", place.substr(place.find("a.cpp:") + 6), line.substr(0, line.find(' '))));
  }
  return notes;
}

TEST(MissingNames, EachKindIsNamedAtItsLine) {
  EXPECT_THAT(notes_about(R"(void a(half* p) { asc_copy_l12l0c(p); asc_copy_l12l0c(p); }
template <typename T> void b(AscendC::LocalTensor<T> x) { Gemm(x); } template void b(AscendC::LocalTensor<float>);
using E = AscendC::ScopeType;
struct F : AscendC::BatchWriteItem {};
void g(AscendC::Hccl<>& hccl) { hccl.GetQueueNum(); }
void h(ge::MemBlock* block);

using M = matmul::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, half>;
using Product = matmul::Matmul<M, M, M>; void l(Product& product) { product.GetOffsetC(); }
)"),
              testing::UnorderedElementsAre("1 asc_copy_l12l0c", "2 Gemm", "3 ScopeType", "4 BatchWriteItem",
                                            "5 GetQueueNum", "6 MemBlock", "9 GetOffsetC"));
  EXPECT_THAT(notes_about("#include <opdev/op_log.h>\n", ""), ElementsAre("1 opdev/op_log.h"));
}

TEST(MissingNames, AnAuthorsMistakeIsNotBlamedOnBelay) {
  EXPECT_THAT(notes_about(R"(void a(AscendC::LocalTensor<float> x) {
  AscendC::Addd(x, x, x, 8);  // a typo
  AscendC::GetAdddMaxMinTmpSize();
  asc_addd();
  GetBlockIdx();   // no namespace
  aclInit(0);      // no header
  x.Mull();        // documented, but not as a member of this
  x.SetGlobalBuffer(nullptr);
  Store(x);        // documented only in a namespace that the author does not use
  x(blockIdx);
  x(ASC_UB_SIZE);  // only for kernels
}
namespace mine { struct Tile {}; }
void b(mine::Tile tile) { mine::Mull(); tile.ToFile(); }
void c(gert::Tensor& tensor) { tensor.GetShapeDim(0); }  // that is ge::Tensor's
void d() { int Mutex = 0 }
)"),
              IsEmpty());
  EXPECT_THAT(notes_about("#include \"kernel_operater.h\"\n", ""), IsEmpty());
}

TEST(MissingNames, EveryDocumentedNameCompilesOrIsNamed) {
  const std::vector<DocumentedName> names = *toolchain::documented_names();
  const std::vector<toolchain::Support> support = *toolchain::support_of(names);
  std::string source;
  for (const fs::path& header : fs::recursive_directory_iterator(BELAY_BUILD_DIR "/include/ascendc")) {
    if (header.extension() == ".h") source += fmt::format("#include \"{}\"\n", header.string());
  }
  std::set<std::string> unnamed;
  for (size_t i = 0; i < names.size(); ++i) {
    if (support[i] != toolchain::Support::kLacking || names[i].kind == DocumentedName::Kind::kHeader) continue;
    source += fmt::format("void use{0}() {{ {1} {2}::{3}; }}  // {3}.x\n", i,
                          names[i].kind == DocumentedName::Kind::kMember ? "" : "using", names[i].scope, names[i].name);
    unnamed.insert(names[i].name);
  }
  ASSERT_FALSE(unnamed.empty());
  for (const std::string& note : notes_about(source, "")) unnamed.erase(note.substr(note.find(' ') + 1));
  EXPECT_THAT(unnamed, IsEmpty());
}

}  // namespace
}  // namespace belay::test
