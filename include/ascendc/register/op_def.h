// OpDef: an operator's signature, its functions and the SoCs that it is for.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "graph/operator.h"
#include "register/op_impl_registry.h"
#include "register/op_param_def.h"

#pragma GCC visibility push(default)
namespace optiling {

using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator& op, ge::AscendString& result);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator& op, const ge::AscendString& generalize_config,
                                                  ge::AscendString& generalized_op_params);

// It hands a function to CANN's graph compiler.
struct OpCheckFuncHelper {
  OpCheckFuncHelper(const ge::AscendString& /*check_type*/, const ge::AscendString& /*op_type*/,
                    OP_CHECK_FUNC /*func*/) {}
};

}  // namespace optiling

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"

namespace ops {

enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };

class OpAICoreConfig : public belay::host::ParameterOwner {
 public:
  OpAICoreConfig() = default;
  OpAICoreConfig(const char* /*soc*/) {}  // the SoC only chooses the defaults of the flags below

  // Of its keys, "opFile.value" and "opInterface.value" matter here: they name the kernel's file and entry. The
  // others steer CANN's graph compiler.
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);

  // These steer CANN's graph compiler, and change nothing that the tiling function or the kernel sees.
  OpAICoreConfig& DynamicCompileStaticFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicFormatFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicRankSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& DynamicShapeSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& NeedCheckSupportFlag(bool /*flag*/) { return *this; }
  OpAICoreConfig& PrecisionReduceFlag(bool /*flag*/) { return *this; }

  const std::map<std::string, std::string>& settings() const { return settings_; }

 private:
  std::map<std::string, std::string> settings_;
};

class OpAICoreDef : public belay::host::ChainedSetters<OpAICoreDef> {
 public:
  OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc func, BELAY_CALLER);
  OpAICoreDef& AddConfig(const char* soc);
  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& aicore_config);
  OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launchFlag) { return with(launches_on_empty_outputs, launchFlag); }

  // Only CANN's graph compiler calls these.
  OpAICoreDef& SetCheckSupport(optiling::OP_CHECK_FUNC func) { return with(check_support_, func); }
  optiling::OP_CHECK_FUNC GetCheckSupport() const { return check_support_; }
  OpAICoreDef& SetOpSelectFormat(optiling::OP_CHECK_FUNC /*func*/) { return *this; }
  OpAICoreDef& SetOpSupportInfo(optiling::OP_CHECK_FUNC /*func*/) { return *this; }
  OpAICoreDef& SetParamGeneralize(optiling::PARAM_GENERALIZE_FUNC /*func*/) { return *this; }
  OpAICoreDef& SetOpSpecInfo(optiling::OP_CHECK_FUNC /*func*/) { return *this; }

  belay::host::Implementation functions;
  std::vector<std::pair<std::string, OpAICoreConfig>> configs;
  bool launches_on_empty_outputs = false;

 private:
  optiling::OP_CHECK_FUNC check_support_ = nullptr;
};

enum class HcclServerType : uint32_t { AICPU, AICORE, CCU, MAX };

// The attributes that name groups of ranks. The kernel gets a context for each, in this order.
class OpMC2Def {
 public:
  OpMC2Def& HcclGroup(const char* value) { return HcclGroup({value}); }
  OpMC2Def& HcclGroup(const std::vector<const char*>& value);
  OpMC2Def& HcclGroup(std::initializer_list<const char*> value) { return HcclGroup(std::vector<const char*>(value)); }
  // It chooses the hardware that moves the data, which changes no value.
  OpMC2Def& HcclServerType(enum HcclServerType /*type*/, const char* /*soc*/ = nullptr) { return *this; }

  const std::vector<std::string>& groups() const { return groups_; }

 private:
  std::vector<std::string> groups_;
};

// These tell CANN's graph engine where a kernel for a CPU is. Belay runs only the AI Core's kernel.
template <typename Self>
class CpuKernelDef {
 public:
  Self& Engine(const char* /*value*/) { return self(); }
  Self& FlagPartial(bool /*flag*/) { return self(); }
  Self& ComputeCost(const char* /*value*/) { return self(); }
  Self& FlagAsync(bool /*flag*/) { return self(); }
  Self& OpkernelLib(const char* /*value*/) { return self(); }
  Self& OpKernelLib(const char* /*value*/) { return self(); }
  Self& KernelSo(const char* /*value*/) { return self(); }
  Self& FunctionName(const char* /*value*/) { return self(); }
  Self& UserDefined(bool /*flag*/) { return self(); }
  Self& ExtendCfgInfo(const char* /*key*/, const char* /*value*/) { return self(); }

 private:
  friend Self;
  CpuKernelDef() = default;
  Self& self() { return static_cast<Self&>(*this); }
};

class OpAICPUDef : public CpuKernelDef<OpAICPUDef> {};
class OpHostCPUDef : public CpuKernelDef<OpHostCPUDef> {};

class OpDef : public belay::host::ParameterOwner, public belay::host::ChainedSetters<OpDef> {
 public:
  // These are in the library, so that a host source need not compile the containers of the members.
  explicit OpDef(const char* type);
  OpDef(const OpDef& other);
  OpDef& operator=(const OpDef& other);
  ~OpDef();

  OpAttrDef& Attr(const char* name);
  OpAICoreDef& AICore() { return core_; }
  OpDef& SetInferShape(belay::host::InferShapeFunction func) { return with(core_.functions.infer_shape, func); }
  OpDef& SetInferDataType(belay::host::InferDataTypeFunction func) {
    return with(core_.functions.infer_datatype, func);
  }
  OpDef& SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc func) {
    return with(core_.functions.infer_shape_range, func);
  }
  OpDef& FormatMatchMode(FormatCheckOption option) { return with(format_check_, option); }

  // These concern the graph, the runtime or the documentation.
  OpMC2Def& MC2() { return mc2_; }
  OpAICPUDef& AICPU() { return ai_cpu_; }
  OpHostCPUDef& HostCPU() { return host_cpu_; }
  OpDef& EnableFallBack() { return *this; }
  OpDef& Comment(CommentSection /*section*/, const char* /*comment*/) { return *this; }

  const std::string& type() const { return type_; }
  const std::list<OpAttrDef>& attributes() const { return attributes_; }
  const OpAICoreDef& core() const { return core_; }
  const OpMC2Def& mc2() const { return mc2_; }
  FormatCheckOption format_check() const { return format_check_; }

 private:
  std::string type_;
  std::list<OpAttrDef> attributes_;
  OpAICoreDef core_;
  OpMC2Def mc2_;
  OpAICPUDef ai_cpu_;
  OpHostCPUDef host_cpu_;
  FormatCheckOption format_check_ = FormatCheckOption::DEFAULT;
};

}  // namespace ops

namespace belay::host {

bool register_operator(const ops::OpDef& definition, SourceLocation where);
bool register_config(const char* op_type, const char* soc, const ops::OpAICoreConfig& config);

}  // namespace belay::host
#pragma GCC visibility pop

// AddConfig wins, if it names the same SoC.
#define REGISTER_OP_AICORE_CONFIG(opType, socVersion, ...)                  \
  [[maybe_unused]] static const bool belay_config_##opType##_##socVersion = \
      ::belay::host::register_config(#opType, #socVersion, (__VA_ARGS__)())
