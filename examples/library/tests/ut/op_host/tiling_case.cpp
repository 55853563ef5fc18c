#include "tiling_case.h"

#include "base/context_builder/op_tiling_context_builder.h"
#include "base/registry/op_impl_space_registry_v2.h"
#include "platform/platform_infos_def.h"

uint32_t BlocksFor(const char* opType, int64_t length) {
  fe::PlatFormInfos platform;
  platform.Init();
  std::map<std::string, std::string> soc{{"ai_core_cnt", "4"}, {"vector_core_cnt", "4"}, {"core_type_list", "AICore"}};
  platform.SetPlatformRes("SoCInfo", soc);
  platform.SetCoreNumByCoreType("AICore");

  gert::Tensor tensor({{length}, {length}}, {ge::FORMAT_ND, ge::FORMAT_ND, {}}, ge::DT_FLOAT);
  const auto workspace = gert::ContinuousVector::Create<size_t>(1);
  gert::OpTilingContextBuilder builder;
  builder.OpType(opType).OpName(opType).IONum(1, 1).AppendAttr(1.0f);
  builder.InputTensors({&tensor}).OutputTensors({&tensor}).PlatformInfo(&platform).TilingDataSize(64);
  auto holder = builder.Workspace(reinterpret_cast<gert::ContinuousVector*>(workspace.get())).Build();

  const auto registry = gert::DefaultOpImplSpaceRegistryV2::GetInstance().GetSpaceRegistry();
  gert::TilingContext* context = holder.GetContext();
  return registry->GetOpImpl(opType)->tiling(context) == ge::GRAPH_SUCCESS ? context->GetBlockDim() : 0;
}
