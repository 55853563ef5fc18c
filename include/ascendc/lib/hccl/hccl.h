// The Hccl object, through which a kernel asks for collective communication.
#pragma once

#include "basic_api/system.h"
#include "belay/abi/kernel/hccl.h"

namespace AscendC {

template <uint32_t index>
uint8_t* GetHcclContext(BELAY_CALLER) {
  static_assert(index < belay::kernel::kMaxHcclGroups, "there are at most two groups, 0 and 1");
  return belay::kernel::hccl_context({"GetHcclContext", where}, index);
}

template <uint32_t index>
void SetHcclContext(uint8_t* context) {
  static_assert(index < belay::kernel::kMaxHcclGroups, "there are at most two groups, 0 and 1");
  belay::kernel::set_hccl_context(index, context);
}

template <HcclServerType serverType = HCCL_SERVER_TYPE_AICPU, const auto& config = DEFAULT_CFG>
class Hccl {
 public:
  void InitV2(uint8_t* context, const void* initTiling, BELAY_CALLER) {
    belay::kernel::hccl_init({"InitV2", where}, client_, context, initTiling, false);
  }
  void Init(uint8_t* context, void* initTiling = nullptr, BELAY_CALLER) {
    belay::kernel::hccl_init({"Init", where}, client_, context, initTiling, true);
  }

  int32_t SetCcTilingV2(uint64_t offset, BELAY_CALLER) {
    const auto* first = static_cast<const uint8_t*>(client_.settings);
    belay::kernel::hccl_configure({"SetCcTilingV2", where}, client_, first == nullptr ? nullptr : first + offset);
    return HCCL_SUCCESS;
  }
  int32_t SetCcTiling(void* ccOpTilingData, BELAY_CALLER) {
    belay::kernel::hccl_configure({"SetCcTiling", where}, client_, ccOpTilingData);
    return HCCL_SUCCESS;
  }

  template <bool commit = false>
  HcclHandle AllReduce(uint8_t* sendBuf, uint8_t* recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                       uint8_t repeat = 1, BELAY_CALLER) {
    return belay::kernel::hccl_prepare(
        {"AllReduce", where}, client_,
        {HcclCMDType::HCCL_CMD_ALLREDUCE, sendBuf, recvBuf, count, 0, dataType, repeat, commit, op});
  }

  template <bool commit = false>
  HcclHandle AllGather(uint8_t* sendBuf, uint8_t* recvBuf, uint64_t sendCount, HcclDataType dataType,
                       uint64_t strideCount, uint8_t repeat = 1, BELAY_CALLER) {
    return belay::kernel::hccl_prepare(
        {"AllGather", where}, client_,
        {HcclCMDType::HCCL_CMD_ALLGATHER, sendBuf, recvBuf, sendCount, strideCount, dataType, repeat, commit});
  }

  template <bool commit = false>
  HcclHandle ReduceScatter(uint8_t* sendBuf, uint8_t* recvBuf, uint64_t recvCount, HcclDataType dataType,
                           HcclReduceOp op, uint64_t strideCount, uint8_t repeat = 1, BELAY_CALLER) {
    return belay::kernel::hccl_prepare(
        {"ReduceScatter", where}, client_,
        {HcclCMDType::HCCL_CMD_REDUCE_SCATTER, sendBuf, recvBuf, recvCount, strideCount, dataType, repeat, commit, op});
  }

  template <bool commit = false>
  HcclHandle AlltoAll(uint8_t* sendBuf, uint8_t* recvBuf, uint64_t dataCount, HcclDataType dataType,
                      uint64_t strideCount = 0, uint8_t repeat = 1, BELAY_CALLER) {
    return belay::kernel::hccl_prepare(
        {"AlltoAll", where}, client_,
        {HcclCMDType::HCCL_CMD_ALLTOALL, sendBuf, recvBuf, dataCount, strideCount, dataType, repeat, commit});
  }

  template <bool commit = false>
  HcclHandle AlltoAllV(uint8_t* sendBuf, void* sendCounts, void* sdispls, HcclDataType sendType, uint8_t* recvBuf,
                       void* recvCounts, void* rdispls, HcclDataType recvType, uint8_t repeat = 1, BELAY_CALLER) {
    return belay::kernel::hccl_prepare({"AlltoAllV", where}, client_,
                                       {HcclCMDType::HCCL_CMD_ALLTOALLV, sendBuf, recvBuf, 1, 0, sendType, repeat,
                                        commit, HCCL_REDUCE_SUM, sendCounts, sdispls, recvCounts, rdispls, recvType});
  }

  void InterHcclGroupSync(int8_t srcGroupID, HcclHandle srcHandleID, BELAY_CALLER) {
    belay::kernel::hccl_await_group({"InterHcclGroupSync", where}, client_, srcGroupID, srcHandleID);
  }

  void Commit(HcclHandle handleId, BELAY_CALLER) { belay::kernel::hccl_commit({"Commit", where}, client_, handleId); }
  int32_t Wait(HcclHandle handleId, BELAY_CALLER) {
    return belay::kernel::hccl_wait({"Wait", where}, client_, handleId);
  }
  int32_t Query(HcclHandle handleId, BELAY_CALLER) {
    return belay::kernel::hccl_query({"Query", where}, client_, handleId);
  }

  template <bool sync = true>
  void Finalize(BELAY_CALLER) {
    belay::kernel::hccl_finalize({"Finalize", where}, client_, sync);
  }

  uint32_t GetRankId(BELAY_CALLER) const { return belay::kernel::hccl_rank({"GetRankId", where}, client_); }
  uint32_t GetRankDim(BELAY_CALLER) const { return belay::kernel::hccl_rank_count({"GetRankDim", where}, client_); }
  uint8_t* GetWindowsInAddr(uint32_t rankId, BELAY_CALLER) const {
    return belay::kernel::hccl_window({"GetWindowsInAddr", where}, client_, rankId, false);
  }
  uint8_t* GetWindowsOutAddr(uint32_t rankId, BELAY_CALLER) const {
    return belay::kernel::hccl_window({"GetWindowsOutAddr", where}, client_, rankId, true);
  }

 private:
  belay::kernel::HcclClient client_{serverType, config};
};

}  // namespace AscendC
