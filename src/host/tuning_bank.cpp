// Libraries register the forms of their tilings with CANN's bank of tuned tilings. They declare these classes in
// headers of their own. Belay has no bank, so nothing is ever looked up.
#include <functional>
#include <map>
#include <memory>
#include <unordered_map>

#include "exe_graph/runtime/tiling_context.h"
#include "graph/ascend_string.h"

#pragma GCC visibility push(default)
namespace tuningtiling {

class TuningTilingDef;
using TuningTilingDefConstructor = std::shared_ptr<TuningTilingDef> (*)();

// NOLINTBEGIN(readability-identifier-naming): CANN's names
class TuningTilingClassFactory {
 public:
  static std::map<ge::AscendString, TuningTilingDefConstructor>& RegisterInfo();
  static void RegisterTilingData(const ge::AscendString& op_type, TuningTilingDefConstructor constructor);
  static std::shared_ptr<TuningTilingDef> CreateTilingDataInstance(const ge::AscendString& op_type);
};
// NOLINTEND(readability-identifier-naming)

using MakesKey = std::function<bool(const gert::TilingContext*, std::shared_ptr<void>&, size_t&)>;
using WritesKey = std::function<bool(const std::shared_ptr<void>&, size_t, ge::AscendString&)>;
using ReadsKey = std::function<bool(std::shared_ptr<void>&, size_t&, const ge::AscendString&)>;

// `V` is the version. The table of keys stays empty.
#define BELAY_KEY_REGISTRY(V)                                                                                       \
  struct OpBankKeyFuncInfo##V {                                                                                     \
    const MakesKey& GetBankKeyConvertFunc##V() const;                                                               \
    const WritesKey& GetBankKeyParseFunc##V() const;                                                                \
    MakesKey makes_key;                                                                                             \
    WritesKey writes_key;                                                                                           \
  };                                                                                                                \
  const MakesKey& OpBankKeyFuncInfo##V::GetBankKeyConvertFunc##V() const { return makes_key; }                      \
  const WritesKey& OpBankKeyFuncInfo##V::GetBankKeyParseFunc##V() const { return writes_key; }                      \
  struct OpBankKeyFuncRegistry##V {                                                                                 \
    OpBankKeyFuncRegistry##V(const ge::AscendString&, const MakesKey&);                                             \
    OpBankKeyFuncRegistry##V(const ge::AscendString&, const WritesKey&, const ReadsKey&);                           \
    static std::unordered_map<ge::AscendString, OpBankKeyFuncInfo##V>& RegisteredOpFuncInfo##V();                   \
  };                                                                                                                \
  OpBankKeyFuncRegistry##V::OpBankKeyFuncRegistry##V(const ge::AscendString&, const MakesKey&) {}                   \
  OpBankKeyFuncRegistry##V::OpBankKeyFuncRegistry##V(const ge::AscendString&, const WritesKey&, const ReadsKey&) {} \
  std::unordered_map<ge::AscendString, OpBankKeyFuncInfo##V>& OpBankKeyFuncRegistry##V::RegisteredOpFuncInfo##V() { \
    static std::unordered_map<ge::AscendString, OpBankKeyFuncInfo##V> none;                                         \
    return none;                                                                                                    \
  }
BELAY_KEY_REGISTRY()
BELAY_KEY_REGISTRY(V2)
#undef BELAY_KEY_REGISTRY

std::map<ge::AscendString, TuningTilingDefConstructor>& TuningTilingClassFactory::RegisterInfo() {
  static std::map<ge::AscendString, TuningTilingDefConstructor> constructors;
  return constructors;
}

void TuningTilingClassFactory::RegisterTilingData(const ge::AscendString& op_type,
                                                  TuningTilingDefConstructor constructor) {
  RegisterInfo()[op_type] = constructor;
}

std::shared_ptr<TuningTilingDef> TuningTilingClassFactory::CreateTilingDataInstance(const ge::AscendString& op_type) {
  const auto found = RegisterInfo().find(op_type);
  return found == RegisterInfo().end() ? nullptr : found->second();
}

}  // namespace tuningtiling
#pragma GCC visibility pop
