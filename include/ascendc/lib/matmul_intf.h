// Matmul, which vector cores drive unless ASCENDC_CUBE_ONLY is defined first, and REGIST_MATMUL_OBJ.
#pragma once

#include "cube/group.h"
#include "lib/matmul/matmul.h"

#define BELAY_REGISTER_MATMULS(...) ::belay::kernel::regist({"REGIST_MATMUL_OBJ", {__FILE__, __LINE__}}, __VA_ARGS__)

#ifdef ASCENDC_CUBE_ONLY
#define BELAY_MATMUL_DRIVER kDirect
#define REGIST_MATMUL_OBJ(...) BELAY_REGISTER_MATMULS(__VA_ARGS__)
#else
#define BELAY_MATMUL_DRIVER kClient
// From here on the cube core only serves its vector cores.
#define REGIST_MATMUL_OBJ(...) \
  if (BELAY_REGISTER_MATMULS(__VA_ARGS__)) return
#endif

#define REGIST_CUBE_OBJ(...) REGIST_MATMUL_OBJ(__VA_ARGS__)

namespace AscendC {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class Matmul : public belay::kernel::MatmulObject<belay::kernel::Driver::BELAY_MATMUL_DRIVER, A_TYPE, B_TYPE, C_TYPE,
                                                  BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY> {};

}  // namespace AscendC

#undef BELAY_MATMUL_DRIVER
