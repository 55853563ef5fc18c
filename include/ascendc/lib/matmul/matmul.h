// The Matmul object.
#pragma once

#include "lib/matmul/matmul_types.h"

namespace belay::kernel {

template <Driver Drives, class A, class B, class C, class Bias, const auto& Config, class Callbacks,
          template <const auto&, typename...> class Policy>
class MatmulObject {
  using SrcAT = typename A::T;
  using SrcBT = typename B::T;
  using DstT = typename C::T;
  static constexpr MatmulConfig kConfig = AscendC::ToMatmulConfig(Config);
  using Tiling = AscendC::tiling::TCubeTiling;
  template <typename T>
  using Global = AscendC::GlobalTensor<T>;
  template <typename T>
  using Local = AscendC::LocalTensor<T>;

 public:
  using AType = A;
  using BType = B;
  using CType = C;
  using BiasType = Bias;
  static constexpr MatmulKind kKind =
      matmul_kind<A, B, C, Bias, Callbacks, Policy<Config, MatmulObject, A, B, C, Bias>>(
          kConfig, Drives, std::is_same_v<std::decay_t<decltype(Config)>, MatmulApiStaticTiling>);

  // A null tiling leaves everything to the constants of a MatmulApiStaticTiling.
  void Init(const Tiling* tiling, AscendC::TPipe* /*pipe*/ = nullptr) {
    note_use<kKind.driver == Driver::kClient ? Use::kMatmulClient : Use::kCube, A>();
    MatmulSettings fresh;
    fresh.kind = &kKind;
    fresh.tiling = tiling != nullptr ? *tiling : Tiling{};
    fresh.has_tiling = true;
    apply_constants(fresh.tiling, Config);
    fresh.overrides_base_blocks = tiling != nullptr && tiling->baseM > 0 &&
                                  (tiling->baseM != fresh.tiling.baseM || tiling->baseN != fresh.tiling.baseN ||
                                   tiling->baseK != fresh.tiling.baseK);
    if (tiling == nullptr) fresh.tiling.isBias = kKind.takes_bias ? 1 : 0;
    fresh.workspace = settings_.workspace;
    fresh.has_local_workspace = settings_.has_local_workspace;
    fresh.callback_data = settings_.callback_data;
    fresh.order = settings_.order;
    fresh.sub_block = settings_.sub_block;
    fresh.engine = settings_.engine;
    settings_ = fresh;
  }

  void SetOrgShape(int orgM, int orgN, int orgK, BELAY_CALLER) { SetOrgShape(orgM, orgN, orgK, orgK, 0, where); }
  void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0, BELAY_CALLER) {
    if (!kConfig.enableSetOrgShape) report_removed({"SetOrgShape", where}, Drives, "enableSetOrgShape");
    settings_.has_late_setter = settings_.has_new_operand;
    settings_.whole_m = orgM;
    settings_.whole_n = orgN;
    settings_.whole_ka = orgKa;
    settings_.whole_kb = orgKb;
    settings_.whole_c_columns = orgKc;
  }

  void SetSingleShape(int singleM, int singleN, int singleK) {
    if (singleM != -1) settings_.single_m = singleM;
    if (singleN != -1) settings_.single_n = singleN;
    if (singleK != -1) settings_.single_k = singleK;
    settings_.restarts = true;
  }
  void SetTail(int tailM = -1, int tailN = -1, int tailK = -1, BELAY_CALLER) {
    if (!kConfig.enableSetTail) report_removed({"SetTail", where}, Drives, "enableSetTail");
    SetSingleShape(tailM, tailN, tailK);
  }

  void SetTensorA(const Global<SrcAT>& gm, bool isTransposeA = false) { set(settings_.a, gm.view(), isTransposeA); }
  void SetTensorA(const Local<SrcAT>& leftMatrix, bool isTransposeA = false) {
    set(settings_.a, leftMatrix.view(), isTransposeA);
  }
  void SetTensorA(SrcAT aScalar) { set(settings_.a, immediate(aScalar), false); }
  void SetTensorB(const Global<SrcBT>& gm, bool isTransposeB = false) { set(settings_.b, gm.view(), isTransposeB); }
  void SetTensorB(const Local<SrcBT>& rightMatrix, bool isTransposeB = false) {
    set(settings_.b, rightMatrix.view(), isTransposeB);
  }
  void SetTensorB(SrcBT bScalar) { set(settings_.b, immediate(bScalar), false); }

  template <typename Tensor>
  void SetTensorScaleA(const Tensor& scales, bool isTransposeScaleA = false) {
    set(settings_.a_scales, scales.view(), isTransposeScaleA);
  }
  template <typename Tensor>
  void SetTensorScaleB(const Tensor& scales, bool isTransposeScaleB = true) {
    set(settings_.b_scales, scales.view(), isTransposeScaleB);
  }

  void SetBias(const Global<typename Bias::T>& biasGlobal) { settings_.bias = biasGlobal.view(); }
  void SetBias(const Local<typename Bias::T>& inputBias) { settings_.bias = inputBias.view(); }
  void DisableBias() { settings_.bias = {}; }
  void ClearBias() { DisableBias(); }

  void SetQuantScalar(uint64_t quantScalar, BELAY_CALLER) {
    set_scales({"SetQuantScalar", where}, immediate(quantScalar));
  }
  void SetQuantVector(const Global<uint64_t>& quantTensor, BELAY_CALLER) {
    set_scales({"SetQuantVector", where}, quantTensor.view());
  }
  void SetQuantVector(const Local<uint64_t>& quantTensor, BELAY_CALLER) {
    set_scales({"SetQuantVector", where}, quantTensor.view());
  }

  template <class T>
  void SetWorkspace(const Global<T>& addr) {
    settings_.workspace = addr.template ReinterpretCast<DstT>().view();
  }
  template <class T>
  void SetWorkspace(const T* addr, int /*size*/) {
    SetWorkspace(at(reinterpret_cast<uint64_t>(addr)));
  }
  // Belay converts layouts without UB, so it leaves this scratch alone.
  void SetLocalWorkspace(const Local<uint8_t>& /*tmpBuffer*/) { settings_.has_local_workspace = true; }

  void SetBatchNum(int32_t batchA, int32_t batchB) {
    settings_.batch_a = batchA;
    settings_.batch_b = batchB;
  }
  void SetHF32(bool enableHF32 = false, int32_t transMode = 0, BELAY_CALLER) {
    set_hf32(enableHF32, where);
    set_hf32_ties_away(transMode == 1, where);
  }
  void SetUserDefInfo(uint64_t tilingPtr) { settings_.callback_data.tiling = tilingPtr; }
  void SetSelfDefineData(uint64_t dataPtr, BELAY_CALLER) {
    if (!kConfig.enableSetDefineData) report_removed({"SetSelfDefineData", where}, Drives, "enableSetDefineData");
    settings_.has_late_setter = settings_.has_new_operand;
    settings_.callback_data.data = dataPtr;
  }
  void SetSubBlockIdx(uint8_t subBlockIdx) { settings_.sub_block = sub_block_ = subBlockIdx; }
  uint8_t GetSubBlockIdx() const { return static_cast<uint8_t>(sub_block_ >= 0 ? sub_block_ : identity().sub_block); }

  void SetSparseIndex(const Global<uint8_t>& /*indexGlobal*/, BELAY_CALLER) {
    unsupported({"SetSparseIndex", where}, "Matmul's sparse mode is not modelled; MmadWithSparse is");
  }
  void SetAntiQuantScalar(SrcAT /*offsetScalar*/, SrcAT /*scaleScalar*/, BELAY_CALLER) {
    unsupported({"SetAntiQuantScalar", where}, "the 310P's half by int8 product is not modelled");
  }
  void SetAntiQuantVector(const Local<SrcAT>& /*offsetTensor*/, const Local<SrcAT>& /*scaleTensor*/, BELAY_CALLER) {
    unsupported({"SetAntiQuantVector", where}, "the 310P's half by int8 product is not modelled");
  }

  template <bool sync = true>
  bool Iterate(bool enPartialSum = false, BELAY_CALLER) {
    return iterate({"Iterate", where}, enPartialSum, sync, {});
  }
  template <bool sync = true, typename T>
  bool Iterate(bool enPartialSum, const Local<T>& localCmatrix, BELAY_CALLER) {
    return iterate({"Iterate", where}, enPartialSum, sync, localCmatrix.view());
  }

  template <bool sync = true, bool doPad = false, template <typename> class Tensor>
  void GetTensorC(const Tensor<DstT>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false, uint32_t height = 0,
                  uint32_t width = 0, uint32_t srcGap = 0, uint32_t dstGap = 0, BELAY_CALLER) {
    static_assert(!doPad, "Belay does not support GetTensorC with doPad");
    require_default({"GetTensorC", where}, "each of height, width, srcGap and dstGap",
                    (height | width | srcGap | dstGap) == 0);
    fetch({"GetTensorC", where}, {c.view(), enAtomic, enSequentialWrite, sync}, {});
  }
  template <bool sync = true>
  void GetTensorC(const Global<DstT>& gm, const Local<DstT>& co2Local, uint8_t enAtomic = 0,
                  bool enSequentialWrite = false, BELAY_CALLER) {
    fetch({"GetTensorC", where}, {gm.view(), enAtomic, enSequentialWrite, sync}, co2Local.view());
  }
  template <bool sync = true>
  Global<DstT> GetTensorC(uint8_t enAtomic = 0, bool /*enSequentialWrite*/ = false, BELAY_CALLER) {
    require_default({"GetTensorC", where}, "enAtomic", enAtomic == 0);
    if (!kConfig.enableGetTensorC) report_removed({"GetTensorC", where}, Drives, "enableGetTensorC");
    return at(matmul_fetch_in_place({"GetTensorC", where}, settings_));
  }
  void AsyncGetTensorC(const Local<DstT>& c, BELAY_CALLER) { GetTensorC<false>(c, 0, true, 0, 0, 0, 0, where); }
  void WaitGetTensorC(BELAY_CALLER) { matmul_wait({"WaitGetTensorC", where}, settings_, true); }

  template <bool sync = true, template <typename> class Tensor>
  void IterateAll(const Tensor<DstT>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                  bool waitIterateAll = false, bool fakeMsg = false, BELAY_CALLER) {
    if ((kConfig.iterateMode & ITERATE_MODE_ALL) == 0) report_removed({"IterateAll", where}, Drives, "iterateMode");
    asks_for_answers_ |= waitIterateAll;
    matmul_all({"IterateAll", where}, settings_, {c.view(), enAtomic, enSequentialWrite, sync}, fakeMsg);
  }
  void WaitIterateAll(BELAY_CALLER) { wait({"WaitIterateAll", where}, "waitIterateAll"); }

  // On a cube core the second and third arguments are enPartialSum and enAtomic, and SetBatchNum gives the counts.
  template <bool sync = true, bool waitIterateBatch = false, template <typename> class Tensor>
  void IterateBatch(const Tensor<DstT>& c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                    uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0,
                    bool enPartialSum = false, uint8_t enAtomic = 0, BELAY_CALLER) {
    if constexpr (Drives == Driver::kDirect) {
      enPartialSum = batchA != 0;
      enAtomic = static_cast<uint8_t>(batchB);
      batchA = settings_.batch_a;
      batchB = settings_.batch_b;
    }
    require_default({"IterateBatch", where}, "enPartialSum", !enPartialSum);
    require_default({"IterateBatch", where}, "matrixStrideC", matrixStrideC == 0);
    if ((kConfig.iterateMode & ITERATE_MODE_BATCH) == 0) report_removed({"IterateBatch", where}, Drives, "iterateMode");
    asks_for_answers_ |= waitIterateBatch;
    matmul_batches({"IterateBatch", where}, settings_, {c.view(), enAtomic, enSequentialWrite, sync},
                   {batchA, batchB, matrixStrideA, matrixStrideB});
  }
  template <bool sync = true, bool waitIterateBatch = false>
  void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                     uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t matrixStrideC = 0, BELAY_CALLER) {
    require_default({"IterateNBatch", where}, "matrixStrideC", matrixStrideC == 0);
    if (!kConfig.isNBatch) report_removed({"IterateNBatch", where}, Drives, "isNBatch");
    if ((kConfig.iterateMode & ITERATE_MODE_N_BATCH) == 0)
      report_removed({"IterateNBatch", where}, Drives, "iterateMode");
    asks_for_answers_ |= waitIterateBatch;
    matmul_batches({"IterateNBatch", where}, settings_, {settings_.workspace, 0, enSequentialWrite, sync},
                   {batchA, batchB, matrixStrideA, matrixStrideB, batchLoop, true});
  }
  void WaitIterateBatch(BELAY_CALLER) { wait({"WaitIterateBatch", where}, "waitIterateBatch"); }

  template <bool sync = true>
  Global<DstT> GetBatchTensorC(uint32_t /*batchA*/, uint32_t /*batchB*/, bool enSequentialWrite = false, BELAY_CALLER) {
    require_default({"GetBatchTensorC", where}, "enSequentialWrite", !enSequentialWrite);
    return at(matmul_fetch_round({"GetBatchTensorC", where}, settings_, {}));
  }
  template <bool sync = true>
  void GetBatchTensorC(const Local<DstT>& c, uint32_t /*batchA*/, uint32_t /*batchB*/, bool enSequentialWrite = false,
                       BELAY_CALLER) {
    require_default({"GetBatchTensorC", where}, "enSequentialWrite", !enSequentialWrite);
    matmul_fetch_round({"GetBatchTensorC", where}, settings_, c.view());
  }
  template <bool sync = true>
  Global<DstT> GetBatchC(uint32_t batchA, uint32_t batchB, bool enSequentialWrite = false, BELAY_CALLER) {
    return GetBatchTensorC<sync>(batchA, batchB, enSequentialWrite, where);
  }
  template <bool sync = true>
  void GetBatchC(const Local<DstT>& c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite = false, BELAY_CALLER) {
    GetBatchTensorC<sync>(c, batchA, batchB, enSequentialWrite, where);
  }

  void End(BELAY_CALLER) {
    if (!kConfig.enableEnd) report_removed({"End", where}, Driver::kDirect, "enableEnd");  // no result depends on it
    matmul_end(settings_);
    settings_.restarts = true;
  }

  // For REGIST_MATMUL_OBJ.
  void enrol(uint32_t order) {
    note_use<kKind.driver == Driver::kClient ? Use::kMatmulClient : Use::kCube, A>();
    settings_.order = order;
  }

 private:
  static Global<DstT> at(uint64_t address) {
    Global<DstT> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<DstT*>(address));
    return tensor;
  }

  void set(MatmulOperand& operand, const View& view, bool transposed) {
    operand = {view, transposed};
    settings_.restarts = settings_.has_new_operand = true;
  }

  void set_scales(const Call& call, const View& scales) {
    if (!kConfig.enableQuantVector) report_removed(call, Drives, "enableQuantVector");
    settings_.scales = scales;
  }

  bool iterate(const Call& call, bool accumulates, bool waits, const View& into) {
    if ((kConfig.iterateMode & ITERATE_MODE_NORMAL) == 0) report_removed(call, Drives, "iterateMode");
    return matmul_iterate(call, settings_, accumulates, waits, into);
  }

  void fetch(const Call& call, const MatmulOutput& output, const View& copy) {
    if (!kConfig.enableGetTensorC) report_removed(call, Drives, "enableGetTensorC");
    matmul_fetch(call, settings_, output, copy);
  }

  // A cube core answers its client only if some call has asked it to.
  void wait(const Call& call, const char* parameter) {
    if (kKind.driver == Driver::kClient && !asks_for_answers_) report_unanswered(call, parameter);
    matmul_wait(call, settings_, false);
  }

  bool asks_for_answers_ = false;
  MatmulSettings settings_{&kKind};
  int16_t sub_block_ = -1;
};

// Returns how many objects there are.
inline uint32_t enrol_matmuls(uint32_t order) { return order; }

template <typename Object>
uint32_t enrol_matmuls(uint32_t order, Object& matmul) {
  matmul.enrol(order);
  return order + 1;
}

template <typename Object, typename... Rest>
uint32_t enrol_matmuls(uint32_t order, Object& matmul, const void* tiling, Rest&&... rest) {
  matmul.Init(static_cast<const AscendC::tiling::TCubeTiling*>(tiling));
  matmul.enrol(order);
  return enrol_matmuls(order + 1, rest...);
}

template <typename Object, typename... Rest>
bool regist(const Call& call, const void* /*pipe*/, const void* /*workspace*/, Object& matmul, Rest&&... rest) {
  return register_matmuls(call, Object::kKind.driver, enrol_matmuls(0, matmul, rest...));
}

}  // namespace belay::kernel

namespace AscendC {

// No page has these, but they come with Matmul. The trailing pack makes each lose a tie with one of the author's.
template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B> CeilDiv(A a, B b, None... /*none*/) {
  return b == 0 ? 0 : (a + b - 1) / b;
}
template <typename A, typename B, typename... None>
constexpr std::common_type_t<A, B> CeilAlign(A a, B b, None... /*none*/) {
  return b == 0 ? 0 : (a + b - 1) / b * b;
}

template <typename T, typename... None>
constexpr T Align(T a, T b, None... /*none*/) {
  return CeilAlign(a, b);
}

// The form that the cube core runs itself.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulImpl : public belay::kernel::MatmulObject<belay::kernel::Driver::kDirect, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE,
                                                      MM_CFG, MM_CB, MATMUL_POLICY> {};

}  // namespace AscendC

// CANN's older name for the namespace.
namespace matmul {
using namespace AscendC;
}
