// RowSoftmax: the softmax over the last axis, for rows that fit in UB.
#include <algorithm>

#include "../op_kernel/row_softmax_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {
constexpr uint64_t BUFFERS = 4;  // two for x and two for y
constexpr uint64_t FLOATS_PER_REGISTER = 64;
constexpr uint64_t MAX_ROWS_PER_COPY = 4095;

uint64_t DivideUp(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape.GetDimNum() == 0 || shape.GetShapeSize() == 0) return ge::GRAPH_FAILED;
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubBytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);

  // A load always reads a whole register, so each row gets whole registers.
  const uint64_t columns = shape.GetDim(shape.GetDimNum() - 1);
  const uint64_t pitch = DivideUp(columns, FLOATS_PER_REGISTER) * FLOATS_PER_REGISTER;
  const uint64_t rowsThatFit = ubBytes / BUFFERS / (pitch * sizeof(float));
  if (rowsThatFit == 0) return ge::GRAPH_FAILED;

  RowSoftmaxTiling* tiling = context->GetTilingData<RowSoftmaxTiling>();
  tiling->rows = shape.GetShapeSize() / columns;
  tiling->rowsPerCore = DivideUp(tiling->rows, platform.GetCoreNumAiv());
  tiling->rowsPerTile = std::min({rowsThatFit, tiling->rowsPerCore, MAX_ROWS_PER_COPY});
  tiling->columns = columns;
  tiling->pitch = pitch;
  context->SetBlockDim(DivideUp(tiling->rows, tiling->rowsPerCore));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}
}  // namespace

namespace ops {
class RowSoftmax : public OpDef {
 public:
  explicit RowSoftmax(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
    Output("y").Follow("x");
    AICore().SetTiling(Tile).AddConfig("ascend950");
  }
};

OP_ADD(RowSoftmax);
}  // namespace ops
