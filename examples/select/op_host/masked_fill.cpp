// MaskedFill: y = mask ? value : x, with the high-level Select. x is float16 or float32, and mask is bool.
#include <algorithm>

#include "masked_fill_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

namespace optiling {
constexpr int64_t ROW_UNIT = 32;  // elements; makes whole 32-byte blocks of both the data and the mask
constexpr int64_t MAX_TILE_ROWS = 4095;

static int64_t DivideUp(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  if (shape.GetDimNum() == 0 || shape.GetShapeSize() == 0 || shape != context->GetInputShape(1)->GetStorageShape()) {
    return ge::GRAPH_FAILED;
  }
  const int64_t rowLength = shape.GetDim(shape.GetDimNum() - 1);
  const int64_t rows = shape.GetShapeSize() / rowLength;
  const int64_t paddedLength = DivideUp(rowLength, ROW_UNIT) * ROW_UNIT;
  const int typeSize = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());

  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  uint64_t ubSize = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubSize);

  // The tiles of x, y and the mask take at most three quarters of UB, and Select gets as much of the rest as it can
  // use.
  const int64_t rowBytes = paddedLength * (2 * typeSize + 1);
  const int64_t coreRows = DivideUp(rows, platform.GetCoreNumAiv());
  const int64_t tileRows = std::min({coreRows, static_cast<int64_t>(ubSize) * 3 / 4 / rowBytes, MAX_TILE_ROWS});
  if (tileRows == 0) return ge::GRAPH_FAILED;
  const ge::Shape tileShape(std::vector<int64_t>{tileRows, paddedLength});
  const ge::Shape scalarShape(std::vector<int64_t>{1});
  uint32_t maxScratch = 0;
  uint32_t minScratch = 0;
  AscendC::GetSelectMaxMinTmpSize(tileShape, scalarShape, typeSize, tileShape, sizeof(bool), true, maxScratch,
                                  minScratch);
  const uint64_t spareBytes = (ubSize - tileRows * rowBytes) / ROW_UNIT * ROW_UNIT;
  if (spareBytes < minScratch) return ge::GRAPH_FAILED;

  MaskedFillTilingData tiling;
  tiling.set_rows(rows);
  tiling.set_coreRows(coreRows);
  tiling.set_tileRows(tileRows);
  tiling.set_rowLength(rowLength);
  tiling.set_paddedLength(paddedLength);
  tiling.set_scratchBytes(std::min<uint64_t>(maxScratch, spareBytes));
  tiling.set_value(*context->GetAttrs()->GetFloat(0));
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(DivideUp(rows, coreRows));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
class MaskedFill : public OpDef {
 public:
  explicit MaskedFill(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
    Input("mask").ParamType(REQUIRED).DataTypeList({ge::DT_BOOL}).FormatList({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).Follow("x");
    Attr("value").AttrType(OPTIONAL).Float(0.0F);
    AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
  }
};

OP_ADD(MaskedFill);
}  // namespace ops
