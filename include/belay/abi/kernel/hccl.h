// What the Hccl object calls. Like device.h, it is not for authors, and may change.
#pragma once

#include "belay/abi/hccl_types.h"
#include "belay/abi/kernel/device.h"

#pragma GCC visibility push(default)
namespace belay::kernel {

constexpr uint32_t kMaxHcclGroups = 2;
constexpr uint32_t kMaxHcclTasks = 63;

// One core's object. Every core keeps count of the tasks, though only one gives them to the server.
struct HcclClient {
  struct Task {
    uint8_t rounds = 0;
    uint8_t commits = 0;
    uint8_t waits = 0;
  };

  AscendC::HcclServerType server_type;
  AscendC::HcclServerConfig sender;
  int32_t group = -1;
  const void* settings = nullptr;  // an Mc2InitTiling
  bool is_finalised = false;
  bool moves_nothing = false;
  // One bit for each HcclCMDType.
  uint32_t configured = 0;
  uint32_t skips_own_part = 0;
  uint32_t task_count = 0;
  uint32_t last_awaited = 0;
  Task tasks[kMaxHcclTasks] = {};
};

// Counts are in elements.
struct HcclRequest {
  AscendC::HcclCMDType command;
  const void* send;
  const void* receive;
  uint64_t count;
  uint64_t stride;
  AscendC::HcclDataType type;
  uint8_t rounds;
  bool commits;
  AscendC::HcclReduceOp reduction = AscendC::HCCL_REDUCE_SUM;
  // Of AlltoAllV, with a number for each rank.
  const void* send_counts = nullptr;
  const void* send_offsets = nullptr;
  const void* receive_counts = nullptr;
  const void* receive_offsets = nullptr;
  AscendC::HcclDataType receive_type = type;
};

uint8_t* hccl_context(const Call& call, uint32_t index);
void set_hccl_context(uint32_t index, uint8_t* context);
void hccl_init(const Call& call, HcclClient& client, const void* context, const void* settings, bool may_be_global);
void hccl_configure(const Call& call, HcclClient& client, const void* task_settings);
AscendC::HcclHandle hccl_prepare(const Call& call, HcclClient& client, const HcclRequest& request);
void hccl_await_group(const Call& call, HcclClient& client, int32_t group, AscendC::HcclHandle task);
void hccl_commit(const Call& call, HcclClient& client, AscendC::HcclHandle task);
int32_t hccl_wait(const Call& call, HcclClient& client, AscendC::HcclHandle task);
int32_t hccl_query(const Call& call, HcclClient& client, AscendC::HcclHandle task);
void hccl_finalize(const Call& call, HcclClient& client, bool waits);
uint32_t hccl_rank(const Call& call, const HcclClient& client);
uint32_t hccl_rank_count(const Call& call, const HcclClient& client);
uint8_t* hccl_window(const Call& call, const HcclClient& client, uint32_t rank, bool is_out);

}  // namespace belay::kernel
#pragma GCC visibility pop
