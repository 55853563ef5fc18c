#ifndef MATMUL_L1_BANK_TILING_H
#define MATMUL_L1_BANK_TILING_H

#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(MatmulL1BankTilingData)
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(MatmulL1Bank, MatmulL1BankTilingData)
}  // namespace optiling

#endif  // MATMUL_L1_BANK_TILING_H
