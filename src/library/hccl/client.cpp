// The calls of the Hccl object.
#include <cstring>

#include "belay/abi/hccl_settings.h"
#include "belay/abi/kernel/hccl.h"
#include "kernel/cross_core.h"
#include "library/hccl/server.h"

namespace belay::kernel {
namespace {

using AscendC::HcclCMDType;
using AscendC::HcclHandle;
using machine::Collective;

constexpr uint8_t kDebugWithoutCommunication = 1;
// Far more than any buffer has, and small enough for the sums of addresses.
constexpr uint64_t kMaxHcclCount = uint64_t{1} << 44;

// By HcclDataType. The 8-bit floats are only moved.
constexpr DataType kHcclTypes[] = {
    DataType::kInt8,   DataType::kInt16, DataType::kInt32,  DataType::kFloat16, DataType::kFloat32, DataType::kInt64,
    DataType::kUint64, DataType::kUint8, DataType::kUint16, DataType::kUint32,  DataType::kFloat64, DataType::kBfloat16,
    DataType::kOther,  DataType::kOther, DataType::kUint8,  DataType::kUint8,   DataType::kUint8,   DataType::kUint8};

uint32_t bit_of(HcclCMDType command) { return 1U << static_cast<uint32_t>(command); }

// One call, by a core whose object is in use.
class Client {
 public:
  Client(const Call& caller, const HcclClient& object) : call(caller), object_(object) {
    if (object.group < 0) core.fail(call, rule::kLibraryContract, "{} comes before InitV2", call.api);
  }

  void require_not_finalised() const {
    if (object_.is_finalised)
      core.fail(call, rule::kLibraryContract, "{} comes after Finalize, which has ended the HCCL server", call.api);
  }

  // Whether the object's config lets this kind of core take part.
  bool takes_part() const {
    using AscendC::CoreType;
    return object_.sender.type != (core.kind == CoreKind::kCube ? CoreType::ON_AIV : CoreType::ON_AIC);
  }

  bool is_sender() const {
    const Identity& self = core.identity;
    const int64_t block =
        core.kind == CoreKind::kCube ? self.block : self.block * self.sub_block_count + self.sub_block;
    return takes_part() && block == object_.sender.blockId;
  }

  // These two wait for the turn.
  const std::vector<machine::Membership>& ranks() const {
    core.turn.take();
    return core.chip.groups[object_.group];
  }
  machine::Membership& own() const {
    core.turn.take();
    return core.chip.groups[object_.group][core.rank];
  }

  void submit(Collective task) const {
    machine::Membership& rank = own();
    if (rank.sender.value_or(core.index) != core.index) {
      core.fail(call, rule::kLibraryContract,
                "{} is called on {} too, and only one kind of core may prepare tasks; test g_coreType, or name the "
                "kind in the object's config",
                call.api, core.chip.core_name(*rank.sender));
    }
    if (rank.finalised_at) core.fail(call, rule::kLibraryContract, "{} comes after Finalize", call.api);
    rank.sender = core.index;
    rank.tasks.push_back(std::move(task));
  }

  // The server sees what the scalar unit has waited for, and nothing that is still in a pipe.
  void commit(size_t task) const {
    begin_cross_core(core, call);
    if (own().sender != core.index)
      core.fail(call, rule::kLibraryContract, "{} must come on the core that has prepared the task", call.api);
    core.announce(
        isa::event::Arrived{own().tasks.at(task).commits.emplace_back(), Pipe::kScalar, call.api, call.where});
  }

  void await(size_t task, size_t round) const {
    begin_cross_core(core, call);
    const auto& tasks = own().tasks;
    if (!core.turn.wait_until([&] { return task < tasks.size() && round < tasks[task].completions.size(); })) {
      Finding finding =
          Finding::at(call.where, rule::kCrossCoreDeadlock, Severity::kError,
                      fmt::format("{} waits for ever for task {}: {}", call.api, task,
                                  task < tasks.size()
                                      ? library::why_server_waits(ranks())
                                      : fmt::format("block {}, which gives the server its tasks, has not prepared it",
                                                    object_.sender.blockId)));
      finding.hint = "every rank must prepare each task, and call Commit once for each of its rounds";
      core.fail(std::move(finding));
    }
    core.announce(isa::event::Received{tasks[task].completions[round], call.api, call.where});
  }

  bool is_task(HcclHandle task) const {
    require_not_finalised();
    if (task >= 0 && static_cast<uint32_t>(task) < object_.task_count && object_.tasks[task].rounds != 0) return true;
    core.report(call, rule::kLibraryContract, Severity::kError,
                "{} is given the handle {}, which no call of this core's object has returned", call.api, int{task});
    return false;
  }

  Core& core = Core::current();
  Call call;

 private:
  const HcclClient& object_;
};

// The tiling data is on the stack, or still in global memory.
template <typename T>
T read_value(Core& core, const void* address) {
  T value{};
  if (core.chip.buffer_near(reinterpret_cast<uint64_t>(address)) != nullptr) {
    core.turn.read(reinterpret_cast<uint64_t>(address), reinterpret_cast<uint8_t*>(&value), sizeof(value));
  } else {
    std::memcpy(static_cast<void*>(&value), address, sizeof(value));
  }
  return value;
}

template <typename Settings>
Settings read_settings(Core& core, const Call& call, const void* address, const char* name) {
  if (address != nullptr && read_value<uint64_t>(core, address) == Settings::kMark)
    return read_value<Settings>(core, address);
  core.fail(call, rule::kTilingResultInvalid,
            "{} is given bytes that are no {} from Mc2CcTilingConfig::GetTiling; check the address, and what GetTiling "
            "returned",
            call.api, name);
}

HcclHandle add_task(const Client& client, HcclClient& object, uint8_t rounds) {
  client.require_not_finalised();
  if (object.task_count == kMaxHcclTasks)
    client.core.fail(client.call, rule::kLibraryContract, "{} would be task {} of its group, which takes {}",
                     client.call.api, kMaxHcclTasks + 1, kMaxHcclTasks);
  object.tasks[object.task_count] = {rounds};
  return static_cast<HcclHandle>(object.task_count++);
}

DataType checked_type(const Client& client, const HcclRequest& request, bool reduces) {
  using enum DataType;
  const auto number = static_cast<uint32_t>(request.type);
  const DataType type = number < std::size(kHcclTypes) ? kHcclTypes[number] : kOther;
  const bool can_reduce =
      type == kFloat32 || type == kFloat16 || type == kBfloat16 || type == kInt8 || type == kInt16 || type == kInt32;
  if (type == kOther || (reduces && !can_reduce))
    client.core.fail(client.call, rule::kUnsupportedDtype, "{} does not take HcclDataType {}", client.call.api, number);
  if (request.receive_type != request.type)
    client.core.fail(client.call, rule::kParamRange, "sendType and recvType of {} must be the same", client.call.api);
  return type;
}

isa::Reduction checked_reduction(const Client& client, AscendC::HcclReduceOp op) {
  switch (op) {
    case AscendC::HCCL_REDUCE_SUM: return isa::Reduction::kSum;
    case AscendC::HCCL_REDUCE_MAX: return isa::Reduction::kMax;
    case AscendC::HCCL_REDUCE_MIN: return isa::Reduction::kMin;
    default:
      client.core.fail(client.call, rule::kParamRange, "{} takes only HCCL_REDUCE_SUM, MAX and MIN", client.call.api);
  }
}

// One side of a task, as a part for each rank.
std::vector<Collective::Part> parts_of(const Client& client, const HcclRequest& request, DataType type, bool sends,
                                       bool differs_by_rank) {
  const auto* counts = static_cast<const uint64_t*>(sends ? request.send_counts : request.receive_counts);
  const auto* offsets = static_cast<const uint64_t*>(sends ? request.send_offsets : request.receive_offsets);
  const bool is_listed = request.command == HcclCMDType::HCCL_CMD_ALLTOALLV;
  if (is_listed && (counts == nullptr || offsets == nullptr))
    client.core.fail(client.call, rule::kParamRange, "{} is given a null list of counts or offsets", client.call.api);
  const uint64_t stride = !differs_by_rank ? 0 : request.stride != 0 ? request.stride : request.count;
  std::vector<Collective::Part> parts;
  for (uint64_t rank = 0; rank < client.core.chip.launch.ranks; ++rank) {
    const uint64_t count = is_listed ? read_value<uint64_t>(client.core, counts + rank) : request.count;
    const uint64_t offset = is_listed ? read_value<uint64_t>(client.core, offsets + rank) : rank * stride;
    if (std::max({count, offset, stride}) > kMaxHcclCount)
      client.core.fail(client.call, rule::kParamRange,
                       "{} is given a count or an offset of {} elements, more than any memory has", client.call.api,
                       std::max({count, offset, stride}));
    parts.push_back({reinterpret_cast<uint64_t>(sends ? request.send : request.receive) + size_bytes(type, offset),
                     size_bytes(type, count)});
  }
  return parts;
}

Collective collective_of(const Client& client, const HcclClient& object, const HcclRequest& request) {
  using Kind = Collective::Kind;
  const Kind kind = request.command == HcclCMDType::HCCL_CMD_ALLREDUCE        ? Kind::kAllReduce
                    : request.command == HcclCMDType::HCCL_CMD_ALLGATHER      ? Kind::kAllGather
                    : request.command == HcclCMDType::HCCL_CMD_REDUCE_SCATTER ? Kind::kReduceScatter
                                                                              : Kind::kAllToAll;
  const bool reduces = kind == Kind::kAllReduce || kind == Kind::kReduceScatter;
  const DataType type = checked_type(client, request, reduces);
  return {.kind = kind,
          .api = client.call.api,
          .where = client.call.where,
          .sends = parts_of(client, request, type, true, kind == Kind::kReduceScatter || kind == Kind::kAllToAll),
          .receipts = parts_of(client, request, type, false, !reduces),
          .type = type,
          .reduction = reduces ? checked_reduction(client, request.reduction) : isa::Reduction::kNone,
          .rounds = request.rounds,
          .skips_own_part = (object.skips_own_part & bit_of(request.command)) != 0,
          .moves_nothing = object.moves_nothing};
}

// The pages give some calls to A3 and later parts only.
bool is_a2(const Core& core) { return core.soc().family.name == "ascend910b"; }

}  // namespace

uint8_t* hccl_context(const Call& call, uint32_t index) {
  Core& core = Core::current();
  const auto& groups = core.chip.launch.groups;
  if (core.hccl_contexts[index] != nullptr) return core.hccl_contexts[index];
  if (index < groups.size()) return groups[index][core.rank].context->device();
  if (!core.chip.launch.names_ranks)
    core.fail(call, rule::kUnsupportedApi, "{} needs several ranks, which only `belay run --ranks N` gives", call.api);
  core.fail(call, rule::kLibraryContract, "{} asks for group {}, and the OpDef names {} with MC2().HcclGroup", call.api,
            index, groups.size());
}

void set_hccl_context(uint32_t index, uint8_t* context) { Core::current().hccl_contexts[index] = context; }

void hccl_init(const Call& call, HcclClient& client, const void* context, const void* settings, bool may_be_global) {
  Core& core = Core::current();
  if (!core.has(arch::kHccl)) core.fail(call, rule::kUnsupportedApi, "{} has no Hccl", core.soc().name);
  if ((client.server_type == AscendC::HCCL_SERVER_TYPE_CCU) != core.has(arch::kHcclOnCcu))
    core.fail(call, rule::kUnsupportedApi, "{} has only HCCL_SERVER_TYPE_{}", core.soc().name,
              core.has(arch::kHcclOnCcu) ? "CCU" : "AICPU");
  const auto& groups = core.chip.launch.groups;
  const auto group = std::ranges::find(
      groups, context, [&](const auto& each) -> const void* { return each[core.rank].context->device(); });
  if (group == groups.end())
    core.fail(call, rule::kLibraryContract, "{} is given a context that is not from GetHcclContext", call.api);
  require_resident(core, call, core.identity.block_count);
  if (!may_be_global && core.chip.buffer_near(reinterpret_cast<uint64_t>(settings)) != nullptr)
    core.report(call, rule::kLibraryContract, Severity::kError,
                "{} cannot read the tiling data from global memory; give it the copy that GET_TILING_DATA makes",
                call.api);
  client = {client.server_type, client.sender, static_cast<int32_t>(group - groups.begin()), settings};
  if (settings != nullptr || !may_be_global) {
    client.moves_nothing = read_settings<HcclGroupSettings>(core, call, settings, "Mc2InitTiling").debug_mode ==
                           kDebugWithoutCommunication;
  }
  const Client own(call, client);
  if (own.is_sender())
    std::tie(own.own().initialised_at, own.own().finalised_at) = std::tuple(call.where, std::nullopt);
  client.task_count = client.last_awaited = core.hccl_tasks_ended[client.group];
}

void hccl_configure(const Call& call, HcclClient& client, const void* task_settings) {
  Core& core = Client(call, client).core;
  const auto task = read_settings<HcclTaskSettings>(core, call, task_settings, "Mc2CcTiling");
  if (task.step_size != 0 && !is_a2(core))
    core.fail(call, rule::kUnsupportedApi, "Belay does not support communication in steps, which SetStepSize asks for");
  if (task.result_type != task.source_type && core.has(arch::kHcclOnCcu))
    core.fail(call, rule::kUnsupportedApi, "Belay does not support a reduction whose result has another type");
  const uint32_t bit = bit_of(static_cast<HcclCMDType>(task.command % 32));
  client.configured |= bit;
  client.skips_own_part = (client.skips_own_part & ~bit) | (task.skips_own_part != 0 && is_a2(core) ? bit : 0);
}

HcclHandle hccl_prepare(const Call& call, HcclClient& client, const HcclRequest& request) {
  const Client own(call, client);
  Core& core = own.core;
  if (request.command == HcclCMDType::HCCL_CMD_ALLTOALLV && is_a2(core))
    core.fail(call, rule::kUnsupportedApi, "{} has no {}", core.soc().name, call.api);
  if (client.settings != nullptr && (client.configured & bit_of(request.command)) == 0)
    core.report(call, rule::kLibraryContract, client.configured == 0 ? Severity::kError : Severity::kWarning,
                "{} comes before SetCcTilingV2 has given an Mc2CcTiling with its opType", call.api);
  if (request.rounds == 0 || request.count == 0) {
    core.report(call, rule::kParamRange, Severity::kWarning, "{} is given a {} of 0, and returns -1", call.api,
                request.rounds == 0 ? "repeat" : "count");
    return AscendC::INVALID_HANDLE_ID;
  }
  const HcclHandle task = add_task(own, client, request.rounds);
  if (own.is_sender()) own.submit(collective_of(own, client, request));
  for (uint32_t round = 0; request.commits && round < request.rounds; ++round) hccl_commit(call, client, task);
  return task;
}

void hccl_await_group(const Call& call, HcclClient& client, int32_t group, HcclHandle task) {
  const Client own(call, client);
  Core& core = own.core;
  if (is_a2(core) || core.has(arch::kHcclOnCcu))
    core.fail(call, rule::kUnsupportedApi, "{} has no {}", core.soc().name, call.api);
  if (core.chip.groups.size() != kMaxHcclGroups || group != 1 - client.group || task < 0)
    core.fail(call, rule::kParamRange, "{} is given group {} and task {}; it takes a task of the kernel's other group",
              call.api, group, int{task});
  const HcclHandle own_task = add_task(own, client, 0);
  if (!own.is_sender()) return;
  own.submit({.kind = Collective::Kind::kAwaitOtherGroup,
              .api = call.api,
              .where = call.where,
              .awaited_task = static_cast<uint8_t>(task)});
  own.commit(static_cast<uint8_t>(own_task));
}

void hccl_commit(const Call& call, HcclClient& client, HcclHandle task) {
  const Client own(call, client);
  if (!own.is_task(task) || !own.is_sender()) return;
  HcclClient::Task& counts = client.tasks[task];
  if (counts.commits == counts.rounds)
    return own.core.report(call, rule::kLibraryContract, Severity::kError,
                           "{} commits task {} more often than its repeat, {}", call.api, int{task}, counts.rounds);
  ++counts.commits;
  own.commit(static_cast<uint8_t>(task));
}

int32_t hccl_wait(const Call& call, HcclClient& client, HcclHandle task) {
  const Client own(call, client);
  Core& core = own.core;
  if (!own.is_task(task)) return AscendC::HCCL_FAILED;
  HcclClient::Task& counts = client.tasks[task];
  if (counts.waits == counts.rounds) {
    core.report(call, rule::kLibraryContract, Severity::kError, "{} waits for task {} more often than its repeat, {}",
                call.api, int{task}, counts.rounds);
    return AscendC::HCCL_FAILED;
  }
  const auto index = static_cast<uint8_t>(task);
  if (const uint32_t last = std::exchange(client.last_awaited, index); index < last)
    core.report(call, rule::kLibraryContract, Severity::kWarning,
                "{} for task {} comes after that for task {}; the waits must keep the order of the tasks", call.api,
                index, last);
  own.await(index, counts.waits++);
  if (const auto& finalised_at = own.own().finalised_at; finalised_at && own.own().sender != core.index) {
    core.explain(call.where, rule::kCrossCoreDeadlock, Severity::kWarning, [&](Finding& finding) {
      finding.message = fmt::format("{} can come after another core's Finalize, and may then wait for ever", call.api);
      finding.notes.push_back(Note::at(*finalised_at, "Finalize is here"));
      finding.hint = "put SyncAll, or a cross-core flag, between the last Wait and Finalize";
    });
  }
  return AscendC::HCCL_SUCCESS;
}

int32_t hccl_query(const Call& call, HcclClient& client, HcclHandle task) {
  const Client own(call, client);
  if (!own.is_task(task)) return AscendC::HCCL_FAILED;
  // The kernel may be polling, so the others get their turns.
  own.core.turn.pause_until({});
  const auto index = static_cast<uint8_t>(task);
  const size_t done = index < own.own().tasks.size() ? own.own().tasks[index].completions.size() : 0;
  if (done != 0) own.await(index, done - 1);
  return static_cast<int32_t>(done);
}

void hccl_finalize(const Call& call, HcclClient& client, bool waits) {
  const Client own(call, client);
  require_default(call, "sync", waits);
  own.require_not_finalised();
  client.is_finalised = true;
  own.core.hccl_tasks_ended[client.group] = client.task_count;
  if (!own.is_sender() || own.own().sender.value_or(own.core.index) != own.core.index) return;
  if (const auto& tasks = own.own().tasks; !tasks.empty()) own.await(tasks.size() - 1, tasks.back().rounds - 1);
  own.own().finalised_at = call.where;
}

uint32_t hccl_rank(const Call& call, const HcclClient& client) { return Client(call, client).core.rank; }

uint32_t hccl_rank_count(const Call& call, const HcclClient& client) {
  return Client(call, client).core.chip.launch.ranks;
}

uint8_t* hccl_window(const Call& call, const HcclClient& client, uint32_t rank, bool is_out) {
  const auto& ranks = Client(call, client).core.chip.launch.groups[client.group];
  if (rank >= ranks.size()) return nullptr;
  return (is_out ? ranks[rank].window_out : ranks[rank].window_in)->device();
}

}  // namespace belay::kernel
